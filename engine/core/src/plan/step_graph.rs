//! A graph of steps that stays free of cycles.

use hullform_model::plan::{Step, Work};
use petgraph::Direction;
use petgraph::algo::{DfsSpace, has_path_connecting, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

/// The first must be done before the second starts.
pub(super) type Before = (NodeIndex, NodeIndex);

#[derive(Default)]
pub(super) struct StepGraph(DiGraph<Option<Work>, ()>);

impl StepGraph {
    pub(super) fn add(&mut self, work: Option<Work>) -> NodeIndex {
        self.0.add_node(work)
    }

    /// Adds an edge come what may. [`StepGraph::find_cycle`] tells whether that went well.
    pub(super) fn require(&mut self, (first, then): Before) {
        self.0.add_edge(first, then, ());
    }

    /// Some work that is part of a cycle.
    pub(super) fn find_cycle(&self) -> Option<&Work> {
        let cycles = kosaraju_scc(&self.0).into_iter().filter(|component| component.len() > 1);
        cycles.flatten().find_map(|node| self.0[node].as_ref())
    }

    /// Adds each edge that closes no cycle, earlier ones first, and says which were added.
    pub(super) fn prefer(&mut self, edges: &[Before]) -> Vec<bool> {
        if edges.is_empty() {
            return Vec::new();
        }
        // Only an edge that lies on a cycle when all are present needs a search of its own.
        let mut trial = self.0.map(|_, _| (), |_, _| ());
        trial.extend_with_edges(edges);
        let mut component_of = vec![0; trial.node_count()];
        for (number, component) in kosaraju_scc(&trial).iter().enumerate() {
            component.iter().for_each(|node| component_of[node.index()] = number);
        }
        let mut space = DfsSpace::new(&self.0);
        let add = |&(first, then): &Before| {
            let is_safe = component_of[first.index()] != component_of[then.index()]
                || !has_path_connecting(&self.0, then, first, Some(&mut space));
            is_safe.then(|| self.require((first, then))).is_some()
        };
        edges.iter().map(add).collect()
    }

    /// The steps in an order that can be run, without the joins that join nothing.
    pub(super) fn into_steps(mut self) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        // For each node, the step whose end means that the node is done, if anything precedes it.
        let mut done_with: Vec<Option<usize>> = vec![None; self.0.node_count()];
        for node in kosaraju_scc(&self.0).into_iter().rev().flatten() {
            let earlier = self.0.neighbors_directed(node, Direction::Incoming);
            let mut after: Vec<usize> =
                earlier.filter_map(|earlier| done_with[earlier.index()]).collect();
            after.sort_unstable();
            after.dedup();
            let work = self.0[node].take();
            done_with[node.index()] = if work.is_none() && after.len() < 2 {
                after.pop()
            } else {
                steps.push(Step { work, after });
                Some(steps.len() - 1)
            };
        }
        steps
    }
}
