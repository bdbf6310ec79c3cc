//! Every rule about the order of steps.
//!
//! Each object has a *write* side and a *delete* side. Where it needs no work on a side, it still
//! has a node there, so that order passes through what is unchanged. The first rule is absolute;
//! each later one yields to those before it where they would form a cycle.
//!
//! 1. Writes follow the references in the configuration. A replacement deletes first, or with
//!    `create_before_destroy` last. An object is deleted before another takes its name.
//! 2. Deletes reverse the references that the state recorded.
//! 3. With `create_before_destroy`, the old object outlives the writes of all that used it.
//! 4. Writes follow the inferred edges, and deletes reverse the recorded ones.
//! 5. What stops using an object is updated before that object is deleted.
//! 6. What used an object is deleted before that object is updated.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use hullform_model::plan::{Action, Step, StepPhase, Task, Work};
use hullform_model::{BlockAddress, Diagnostic, InstanceAddress};
use petgraph::graph::NodeIndex;

use super::Draft;
use super::link::Edge;
use super::step_graph::{Before, StepGraph};

/// The steps, and those of the `inferred` edges that did not have to yield.
pub(super) fn steps(
    drafts: &[Draft],
    inferred: Vec<Edge>,
) -> Result<(Vec<Step>, Vec<Edge>), Diagnostic> {
    let mut order = Order::new(drafts);
    order.references();
    order.replacements();
    if let Some(work) = order.graph.find_cycle() {
        return Err(Diagnostic::error("the steps of this plan form a cycle")
            .detail("An object takes the name of another that can be deleted only afterwards.")
            .hint("apply the deletion by itself first")
            .about(&drafts[work.change].change.address));
    }
    let deletes_anything = drafts.iter().any(deletes);
    if deletes_anything {
        order.recorded_references();
        order.outliving(true);
    }
    let edges: Vec<Before> = inferred.iter().map(|edge| order.inferred(edge)).collect();
    let kept = order.graph.prefer(&edges);
    if deletes_anything {
        order.recorded_inferences();
        order.outliving(false);
        order.deletes_before_updates();
    }
    let inferred = inferred.into_iter().zip(kept).filter_map(|(edge, kept)| kept.then_some(edge));
    Ok((order.graph.into_steps(), inferred.collect()))
}

fn deletes(draft: &Draft) -> bool {
    matches!(draft.change.action, Action::Delete | Action::Replace)
}

/// A node that stands for all the instances of a block, so that n × m edges become n + m.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Join {
    /// After the block's writes, or only after those that yield one attribute.
    Written(Option<Arc<str>>),
    /// Before its deletes.
    Unused,
    /// Before the deletes that wait for users to move on: those with `create_before_destroy`, or
    /// the others that replace nothing.
    Released { created_first: bool },
    /// Before its updates.
    Vacated,
}

struct Order<'a> {
    drafts: &'a [Draft],
    graph: StepGraph,
    /// For each draft, its phases in order. A change that is not split has one.
    writes: Vec<Vec<NodeIndex>>,
    deletes: Vec<NodeIndex>,
    members: HashMap<BlockAddress, Vec<usize>>,
    joins: HashMap<(BlockAddress, Join), NodeIndex>,
}

impl<'a> Order<'a> {
    fn new(drafts: &'a [Draft]) -> Self {
        let mut graph = StepGraph::default();
        let mut members: HashMap<_, Vec<usize>> = HashMap::new();
        let (mut writes, mut deletes) = (Vec::new(), Vec::new());
        for (change, draft) in drafts.iter().enumerate() {
            for block in draft.change.address.instance.block.and_covers() {
                members.entry(block).or_default().push(change);
            }
            let (write, delete) = match draft.change.action {
                Action::Keep => (draft.has_conditions.then_some(Task::Verify), None),
                Action::Create => (Some(Task::Create), None),
                Action::Update => (Some(Task::Update), None),
                Action::Replace => (Some(Task::Create), Some(Task::Delete)),
                Action::Delete => (None, Some(Task::Delete)),
                Action::Forget => (None, Some(Task::Forget)),
                Action::Read => (Some(Task::Read), None),
            };
            let mut node = |task: Option<Task>, phase| {
                graph.add(task.map(|task| Work { change, task, phase }))
            };
            deletes.push(node(delete, None));
            let phases =
                if draft.change.action == Action::Keep { &[] } else { draft.phases.as_slice() };
            let phase = |at: usize| {
                let name = phases.get(at)?.name.clone();
                Some(StepPhase { name, is_first: at == 0, is_last: at + 1 == phases.len() })
            };
            let nodes: Vec<_> = (0..phases.len().max(1)).map(|at| node(write, phase(at))).collect();
            nodes.windows(2).for_each(|pair| graph.require((pair[0], pair[1])));
            writes.push(nodes);
        }
        Self { drafts, graph, writes, deletes, members, joins: HashMap::new() }
    }

    fn first_write(&self, draft: usize) -> NodeIndex {
        self.writes[draft][0]
    }

    fn last_write(&self, draft: usize) -> NodeIndex {
        self.writes[draft][self.writes[draft].len() - 1]
    }

    fn join(&mut self, block: &BlockAddress, kind: Join) -> NodeIndex {
        let key = (block.clone(), kind);
        if let Some(known) = self.joins.get(&key) {
            return *known;
        }
        let join = self.graph.add(None);
        for &member in self.members.get(block).into_iter().flatten() {
            let (draft, change) = (&self.drafts[member], &self.drafts[member].change);
            let edge = match &key.1 {
                Join::Written(attribute) => {
                    let yields = |names: &[String]| {
                        names.iter().any(|name| Some(name.as_str()) == attribute.as_deref())
                    };
                    let phase = draft.phases.iter().position(|phase| yields(&phase.yields));
                    let early = phase.and_then(|phase| self.writes[member].get(phase).copied());
                    Some((early.unwrap_or(self.last_write(member)), join))
                }
                Join::Unused => Some((join, self.deletes[member])),
                Join::Released { created_first } => {
                    let waits =
                        change.action == Action::Delete || (deletes(draft) && *created_first);
                    (waits && change.create_before_destroy == *created_first)
                        .then_some((join, self.deletes[member]))
                }
                Join::Vacated => {
                    (change.action == Action::Update).then_some((join, self.first_write(member)))
                }
            };
            edge.into_iter().for_each(|edge| self.graph.require(edge));
        }
        self.joins.insert(key, join);
        join
    }

    fn references(&mut self) {
        for (position, draft) in self.drafts.iter().enumerate() {
            for dependency in draft.waits_for.iter() {
                let written =
                    self.join(&dependency.block, Join::Written(dependency.attribute.clone()));
                self.graph.require((written, self.first_write(position)));
            }
        }
    }

    fn replacements(&mut self) {
        let deleted = self.drafts.iter().enumerate().filter(|(_, draft)| deletes(draft));
        let freed: HashMap<&str, usize> =
            deleted.filter_map(|(at, d)| Some((d.prior_identity.as_deref()?, at))).collect();
        for (position, Draft { change, identity, .. }) in self.drafts.iter().enumerate() {
            let (first, last, delete) =
                (self.first_write(position), self.last_write(position), self.deletes[position]);
            if change.action == Action::Replace {
                self.graph.require(if change.create_before_destroy {
                    (last, delete)
                } else {
                    (delete, first)
                });
            }
            if let Some(&holder) = identity.as_deref().and_then(|identity| freed.get(identity)) {
                self.graph.require((self.deletes[holder], first));
            }
        }
    }

    /// Prefers the edges that `rule` gives for each draft and each block that it used or will use.
    fn for_each_use(
        &mut self,
        rule: impl Fn(&mut Self, usize, &BlockAddress, Use) -> Option<Before>,
    ) {
        let mut edges = Vec::new();
        for (position, draft) in self.drafts.iter().enumerate() {
            let stored = draft.stored_dependencies.iter();
            let uses = (stored
                .clone()
                .flat_map(|stored| &stored.written)
                .map(|block| (block, Use::Recorded)))
            .chain(
                stored
                    .flat_map(|stored| &stored.inferred)
                    .map(|edge| (&edge.after.block, Use::Inferred)),
            )
            .chain(draft.waits_for.iter().map(|dependency| (&dependency.block, Use::Declared)));
            for (block, how) in
                uses.filter(|(block, _)| !block.covers(&draft.change.address.instance.block))
            {
                edges.extend(rule(self, position, block, how));
            }
        }
        self.graph.prefer(&edges);
    }

    fn recorded_references(&mut self) {
        self.for_each_use(|order, user, block, how| {
            (how == Use::Recorded).then(|| (order.deletes[user], order.join(block, Join::Unused)))
        });
    }

    /// Rule 3 with `created_first`, and rule 5 without.
    fn outliving(&mut self, created_first: bool) {
        self.for_each_use(|order, user, block, how| {
            let moves_on = match order.drafts[user].change.action {
                Action::Update => created_first || how != Use::Declared,
                Action::Create | Action::Replace => created_first,
                _ => false,
            };
            moves_on.then(|| {
                (order.last_write(user), order.join(block, Join::Released { created_first }))
            })
        });
    }

    fn inferred(&self, Edge { first, then, .. }: &Edge) -> Before {
        let phase =
            |(draft, phase): (usize, Option<usize>)| self.writes[draft].get(phase?).copied();
        // What a deletion provides is the room that it leaves.
        let done = match self.drafts[first.0].change.action {
            Action::Delete => self.deletes[first.0],
            _ => self.last_write(first.0),
        };
        (phase(*first).unwrap_or(done), phase(*then).unwrap_or(self.first_write(then.0)))
    }

    fn recorded_inferences(&mut self) {
        let mut objects: HashMap<&InstanceAddress, Vec<NodeIndex>> = HashMap::new();
        for (draft, delete) in self.drafts.iter().zip(&self.deletes) {
            objects.entry(&draft.change.address.instance).or_default().push(*delete);
        }
        let mut edges = Vec::new();
        for (draft, delete) in self.drafts.iter().zip(&self.deletes) {
            let used = draft.stored_dependencies.iter().flat_map(|stored| &stored.inferred);
            edges.extend(
                used.filter_map(|edge| objects.get(&edge.after))
                    .flatten()
                    .map(|later| (*delete, *later)),
            );
        }
        self.graph.prefer(&edges);
    }

    fn deletes_before_updates(&mut self) {
        self.for_each_use(|order, user, block, how| {
            let draft = &order.drafts[user];
            let goes_first =
                deletes(draft) && !draft.change.create_before_destroy && how != Use::Declared;
            goes_first.then(|| (order.deletes[user], order.join(block, Join::Vacated)))
        });
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// A reference that the state recorded.
    Recorded,
    /// An inferred edge that the state recorded.
    Inferred,
    /// A reference in today's configuration.
    Declared,
}
