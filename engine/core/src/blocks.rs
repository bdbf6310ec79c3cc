//! The graph of declarations, before any is expanded into instances.

use std::collections::HashSet;

use foldhash::HashMap;
use hullform_lang::Config;
use hullform_lang::config::{Item, Node, Requirement};
use hullform_model::{Diagnostic, Diagnostics, Span};
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::NodeFiltered;

pub(crate) struct BlockGraph {
    /// Each node comes after those that it requires.
    pub(crate) nodes: Vec<Node>,
    /// For each node, the positions of those that it requires.
    pub(crate) after: Vec<Vec<usize>>,
    /// Nodes in a cycle. Their requirements are left out.
    pub(crate) cyclic: HashSet<Node>,
    /// Resources that an expression reads a transient attribute of.
    pub(crate) opened: HashSet<Node>,
}

/// An edge leads to what is required.
type Requirements = DiGraph<Node, Option<Span>>;

impl BlockGraph {
    pub(crate) fn new(config: &Config, problems: &mut Diagnostics) -> Self {
        let mut graph = Requirements::new();
        let indices: HashMap<Node, NodeIndex> =
            config.nodes().into_iter().map(|node| (node.clone(), graph.add_node(node))).collect();
        let mut opened = HashSet::new();
        for from in graph.node_indices() {
            for requirement in config.requirements(&graph[from]) {
                graph.add_edge(from, indices[&requirement.node], requirement.span);
                if reads_transient(config, &requirement) {
                    opened.insert(requirement.node);
                }
            }
        }

        // Components come with what they require first. Unlike Tarjan's, this needs no deep stack.
        let components = kosaraju_scc(&graph);
        let mut cyclic = HashSet::new();
        for component in &components {
            if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
                problems.push(cycle(config, &graph, component));
                cyclic.extend(component.iter().map(|index| graph[*index].clone()));
            }
        }
        let order = components.concat();
        let positions: HashMap<NodeIndex, usize> = order.iter().copied().zip(0..).collect();
        let after = order.iter().map(|index| {
            let required = graph.neighbors(*index).filter(|_| !cyclic.contains(&graph[*index]));
            required.map(|required| positions[&required]).collect()
        });
        let after = after.collect();
        Self {
            nodes: order.iter().map(|index| graph[*index].clone()).collect(),
            after,
            cyclic,
            opened,
        }
    }

    /// The nodes that any node picked by `start` requires, however indirectly.
    pub(crate) fn required_by(&self, start: impl Fn(&Node) -> bool) -> HashSet<Node> {
        let mut required = vec![false; self.nodes.len()];
        for (position, node) in self.nodes.iter().enumerate().rev() {
            if required[position] || start(node) {
                self.after[position].iter().for_each(|earlier| required[*earlier] = true);
            }
        }
        self.nodes
            .iter()
            .zip(required)
            .filter(|(_, required)| *required)
            .map(|(node, _)| node.clone())
            .collect()
    }
}

fn reads_transient(
    config: &Config,
    Requirement { node, attribute, reads, .. }: &Requirement,
) -> bool {
    let Item::Resource(resource) = &node.item else { return false };
    let is_read = |name: &String| *reads && attribute.as_deref().is_none_or(|read| read == name);
    let served = config.providers.serving(resource);
    served.is_ok_and(|(_, schema)| {
        let mut attributes = schema.block.attributes.iter();
        attributes.any(|(name, it)| (it.transient || it.partly_transient) && is_read(name))
    })
}

/// The shortest way round from the component's first node.
fn cycle(config: &Config, graph: &Requirements, component: &[NodeIndex]) -> Diagnostic {
    const MOST_SHOWN: usize = 20;
    let members: HashSet<NodeIndex> = component.iter().copied().collect();
    let start = component.iter().copied().min().unwrap_or_default();
    let inside = NodeFiltered::from_fn(graph, |index| members.contains(&index));
    let closes = |index| graph.contains_edge(index, start);
    let mut path =
        astar(&inside, start, closes, |_| 1, |_| 0).map(|(_, path)| path).unwrap_or_default();
    path.push(start);

    let mut names: Vec<String> = path.iter().map(|index| config.describe(&graph[*index])).collect();
    let references = path.windows(2).zip(names.windows(2)).filter_map(|(pair, names)| {
        let span = graph.edges_connecting(pair[0], pair[1]).find_map(|edge| *edge.weight())?;
        Some((span, format!("{} refers to {}", names[0], names[1])))
    });
    let mut references: Vec<_> = references.take(MOST_SHOWN).collect();
    if names.len() > MOST_SHOWN {
        let more = format!("({} more)", names.len() - MOST_SHOWN);
        names.splice(MOST_SHOWN - 1..names.len() - 1, [more]);
    }
    let mut error = Diagnostic::error("dependency cycle")
        .detail(names.join(" → "))
        .hint("remove one of these references")
        .or_at(references.first().map(|(span, _)| *span));
    error.related.extend(references.drain(..).skip(1));
    error
}
