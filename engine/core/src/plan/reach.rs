//! How much of the configuration one plan covers.

use std::collections::HashSet;

use hullform_lang::config::{Item, Node};
use hullform_model::plan::Goal;
use hullform_model::{InstanceAddress, Selector};

use super::PlanOptions;
use crate::Project;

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
            // Values follow along where all that they are made of is covered.
            for (node, after) in graph.nodes.iter().zip(&graph.after) {
                let is_value = matches!(
                    node.item,
                    Item::Local(_) | Item::Output(_) | Item::Variable(_) | Item::Completion
                );
                if is_value && after.iter().all(|earlier| visited.contains(&graph.nodes[*earlier]))
                {
                    visited.insert(node.clone());
                }
            }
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
