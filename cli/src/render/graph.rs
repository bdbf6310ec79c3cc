//! The dependency graph of a plan's blocks. An arrow points to what comes later.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use hullform_model::plan::{Change, Plan};
use hullform_model::{BlockAddress, Mode};

use super::printable;

pub(crate) struct Graph<'a> {
    blocks: Vec<&'a BlockAddress>,
    /// By the positions of their ends. An inferred edge has its reason.
    edges: BTreeMap<(usize, usize), Option<&'a str>>,
}

impl<'a> Graph<'a> {
    pub(crate) fn of(plan: &'a Plan) -> Self {
        Self::of_some(plan, |_| true)
    }

    pub(super) fn of_changes(plan: &'a Plan) -> Self {
        Self::of_some(plan, Change::is_visible)
    }

    /// How many blocks and edges it has.
    pub(super) fn size(&self) -> (usize, usize) {
        (self.blocks.len(), self.edges.len())
    }

    fn of_some(plan: &'a Plan, is_wanted: fn(&Change) -> bool) -> Self {
        let is_shown = |it: &&Change| it.address.instance.mode() == Mode::Managed && is_wanted(it);
        let managed = || plan.changes.iter().filter(is_shown);
        let blocks = Vec::from_iter(
            managed().map(|change| &change.address.instance.block).collect::<BTreeSet<_>>(),
        );
        let mut covered = BTreeMap::<_, Vec<_>>::new();
        for (position, block) in blocks.iter().enumerate() {
            block.and_covers().for_each(|cover| covered.entry(cover).or_default().push(position));
        }
        let mut edges = BTreeMap::new();
        for change in managed() {
            let written = change.dependencies.written.iter().map(|block| (block, None));
            let inferred = change
                .dependencies
                .inferred
                .iter()
                .map(|edge| (&edge.after.block, Some(&*edge.reason)));
            let Ok(then) = blocks.binary_search(&&change.address.instance.block) else { continue };
            for (block, reason) in inferred.chain(written) {
                let firsts = covered.get(block).into_iter().flatten();
                edges.extend(firsts.map(|first| ((*first, then), reason)));
            }
        }
        Self { blocks, edges }
    }

    pub(crate) fn dot(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\""))
        };
        let name = |position: usize| quoted(&self.blocks[position].to_string());
        let mut out = String::from("digraph hullform {\n  rankdir = LR\n  node [shape = box]\n");
        out.extend((0..self.blocks.len()).map(|position| format!("  {}\n", name(position))));
        for ((first, then), reason) in &self.edges {
            let style = reason.map_or(String::new(), |reason| {
                format!(" [style = dashed, label = {}]", quoted(reason))
            });
            let _ = writeln!(out, "  {} -> {}{style}", name(*first), name(*then));
        }
        out + "}\n"
    }

    pub(crate) fn mermaid(&self) -> String {
        let quoted = |text: &str| {
            let is_plain = |c: char| c.is_alphanumeric() || " _-.,:/".contains(c);
            let escape =
                |c: char| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) };
            format!("\"{}\"", text.chars().map(escape).collect::<String>())
        };
        let mut out = String::from("flowchart LR\n");
        for (position, block) in self.blocks.iter().enumerate() {
            let _ = writeln!(out, "  n{position}[{}]", quoted(&block.to_string()));
        }
        for ((first, then), reason) in &self.edges {
            let arrow =
                reason.map_or("-->".to_owned(), |reason| format!("-.->|{}|", quoted(reason)));
            let _ = writeln!(out, "  n{first} {arrow} n{then}");
        }
        out
    }
}
