//! How much of the configuration one plan covers.

use std::collections::HashSet;

use hullform_lang::config::{Item, Node};
use hullform_model::plan::Goal;
use hullform_model::{InstanceAddress, Selector};

use super::PlanOptions;
use crate::Project;
use crate::blocks::BlockGraph;

pub(super) struct Reach<'a> {
    targets: &'a [Selector],
    /// The nodes to visit. With none, all.
    visited: Option<HashSet<Node>>,
    /// The nodes that a visited one depends on. All of their instances are included.
    required: HashSet<Node>,
}

impl<'a> Reach<'a> {
    pub(super) fn new(project: &Project, options: &'a PlanOptions) -> Self {
        let (targets, graph) = (options.targets.as_slice(), &project.graph);
        if targets.is_empty() && options.goal != Goal::Destroy {
            return Self { targets, visited: None, required: HashSet::new() };
        }
        let path = |node: &Node| &project.config[node.module].path;
        let is_wanted = |node: &Node| match &node.item {
            // Deleting needs nothing from the configuration but its providers.
            Item::Provider(_) => options.goal == Goal::Destroy,
            Item::Variable(_) => path(node).is_root(),
            Item::Resource(resource) if options.goal != Goal::Destroy => {
                targets.iter().any(|target| target.overlaps(&path(node).block(resource.clone())))
            }
            _ => false,
        };
        let required = graph.required_by(is_wanted);
        let mut visited = required.clone();
        visited.extend(graph.nodes.iter().filter(|node| is_wanted(node)).cloned());
        if options.goal != Goal::Destroy {
            let outputs = outputs_within(graph, &visited, |node| path(node).is_root());
            visited.extend(graph.required_by(|node| outputs.contains(node)));
            visited.extend(outputs);
        }
        Self { targets, visited: Some(visited), required }
    }

    pub(super) fn visits(&self, node: &Node) -> bool {
        self.visited.as_ref().is_none_or(|visited| visited.contains(node))
    }

    pub(super) fn includes(&self, node: &Node, address: &InstanceAddress) -> bool {
        self.targets(address) || self.required.contains(node)
    }

    pub(super) fn targets(&self, address: &InstanceAddress) -> bool {
        self.targets.is_empty() || self.targets.iter().any(|target| target.contains(address))
    }
}

/// The root outputs that depend on some resource among `visited`, and on none outside it.
fn outputs_within(
    graph: &BlockGraph,
    visited: &HashSet<Node>,
    is_root: impl Fn(&Node) -> bool,
) -> HashSet<Node> {
    // For each node: whether it depends on a resource inside, and whether on one outside.
    let mut behind: Vec<(bool, bool)> = Vec::new();
    for (node, after) in graph.nodes.iter().zip(&graph.after) {
        let (is_resource, is_inside) =
            (matches!(node.item, Item::Resource(_)), visited.contains(node));
        let own = (is_resource && is_inside, is_resource && !is_inside);
        behind.push(
            after
                .iter()
                .fold(own, |found, at| (found.0 || behind[*at].0, found.1 || behind[*at].1)),
        );
    }
    let within = graph
        .nodes
        .iter()
        .zip(behind)
        .filter(|(_, behind)| *behind == (true, false))
        .map(|(node, _)| node);
    within.filter(|node| matches!(node.item, Item::Output(_)) && is_root(node)).cloned().collect()
}
