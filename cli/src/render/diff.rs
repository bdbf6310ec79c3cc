//! The difference between two values, line by line.

use std::collections::BTreeSet;
use std::iter::repeat_n;
use std::sync::LazyLock;

use hullform_model::address::quote;
use hullform_model::schema::{Block, Nesting};
use hullform_model::{Path, PathStep, Value};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::value::{SENSITIVE, inline, key};
use super::{ADDED, CHANGED, FAINT, REMOVED, counted, paint};

/// Shown even when unchanged, since they say which object this is.
const IDENTIFYING: [&str; 2] = ["id", "name"];

/// Lines of unchanged text to keep around a change.
const CONTEXT_LINES: usize = 2;

/// A value before and after. `None` where it is not there at all.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a>(pub(super) Option<&'a Value>, pub(super) Option<&'a Value>);

impl<'a> Pair<'a> {
    /// Takes null to mean absent.
    pub(super) fn of(before: &'a Value, after: &'a Value) -> Self {
        Self(Some(before), Some(after)).without_nulls()
    }

    fn without_nulls(self) -> Self {
        self.map(|value| Some(value).filter(|value| !value.is_null()))
    }

    fn map(self, part: impl Fn(&'a Value) -> Option<&'a Value>) -> Self {
        Self(self.0.and_then(&part), self.1.and_then(&part))
    }

    fn sides(self) -> impl Iterator<Item = &'a Value> + Clone {
        self.0.into_iter().chain(self.1)
    }

    fn is_unchanged(self) -> bool {
        let sensitivity = |side: Option<&Value>| side.map(Value::sensitive_paths);
        self.0 == self.1
            && self.sides().all(Value::is_wholly_known)
            && sensitivity(self.0) == sensitivity(self.1)
    }

    fn symbol(self) -> &'static str {
        static SYMBOLS: LazyLock<[String; 3]> =
            LazyLock::new(|| [paint(ADDED, '+'), paint(REMOVED, '-'), paint(CHANGED, '~')]);
        let [added, removed, changed] = &*SYMBOLS;
        match self {
            _ if self.is_unchanged() => " ",
            Self(None, _) => added,
            Self(_, None) => removed,
            _ => changed,
        }
    }
}

pub(super) struct Diff<'a> {
    pub(super) out: &'a mut String,
    /// The paths that force a replacement.
    pub(super) forcing: Vec<Path>,
    /// Whether unchanged values are shown, and not only counted.
    pub(super) whole: bool,
    pub(super) path: Vec<PathStep>,
}

impl<'a> Diff<'a> {
    pub(super) fn new(out: &'a mut String) -> Self {
        Self { out, forcing: Vec::new(), whole: false, path: Vec::new() }
    }

    /// The inside of a block: its attributes, and then its nested blocks.
    pub(super) fn body(&mut self, pair: Pair<'_>, schema: &Block, indent: usize) {
        let part = |name: &str| pair.map(|value| Some(value.get(name))).without_nulls();
        let is_opaque = |name: &String| {
            part(name).sides().any(|value| value.is_unknown() || value.is_sensitive())
        };
        let is_stored = |name: &&String| !schema.attributes[*name].transient;
        let names = schema
            .attributes
            .keys()
            .filter(is_stored)
            .chain(schema.blocks.keys().filter(|name| is_opaque(name)));
        let attributes = names
            .map(|name| (name.as_str(), part(name)))
            .filter(|(_, pair)| pair.sides().next().is_some());
        self.entries(attributes.collect(), "attribute", indent);

        let mut hidden = 0;
        for (name, nested) in schema.blocks.iter().filter(|(name, _)| !is_opaque(name)) {
            let blocks: Vec<(Option<usize>, Pair<'_>)> = match nested.nesting {
                Nesting::Single => vec![(None, part(name))],
                Nesting::List => {
                    (0..part(name).sides().map(|list| list.children().count()).max().unwrap_or(0))
                        .map(|at| (Some(at), part(name).map(|list| list.items()?.get(at))))
                        .collect()
                }
            };
            for (index, block) in
                blocks.into_iter().filter(|(_, block)| block.sides().next().is_some())
            {
                if block.is_unchanged() && !self.whole {
                    hidden += 1;
                    continue;
                }
                let outer = self.path.len();
                self.path.extend(
                    [PathStep::Key(name.clone())].into_iter().chain(index.map(PathStep::Index)),
                );
                self.line(indent, block.symbol(), &format!("{name} {{{}", self.remark(false)));
                if block.sides().any(|side| side.is_sensitive() || side.is_unknown()) {
                    self.line(
                        indent + 4,
                        " ",
                        &block.1.and_then(inline).unwrap_or(SENSITIVE.to_owned()),
                    );
                } else {
                    self.body(block, &nested.block, indent + 4);
                }
                self.line(indent, " ", "}");
                self.path.truncate(outer);
            }
        }
        self.count_hidden(hidden, "block", indent);
    }

    /// `name = value` for each, with the `=` aligned.
    pub(super) fn entries(
        &mut self,
        mut entries: Vec<(&str, Pair<'_>)>,
        noun: &str,
        indent: usize,
    ) {
        let all = entries.len();
        entries.retain(|(name, pair)| {
            self.whole || !pair.is_unchanged() || IDENTIFYING.contains(name)
        });
        let width = entries.iter().map(|(name, _)| key(name).chars().count()).max().unwrap_or(0);
        let mut label = String::new();
        for (name, pair) in &entries {
            self.path.push(PathStep::Key((*name).to_owned()));
            label.clear();
            label.push_str(&key(name));
            label.extend(repeat_n(' ', width - label.chars().count()).chain(" = ".chars()));
            self.value(*pair, &label, "", indent);
            self.path.pop();
        }
        self.count_hidden(all - entries.len(), noun, indent);
    }

    fn value(&mut self, pair: Pair<'_>, label: &str, comma: &str, indent: usize) {
        let symbol = pair.symbol();
        let shape = |value: &Value| {
            (value.entries().is_some(), value.items().is_some(), value.as_str().is_some())
        };
        let inlined = || match pair {
            Pair(Some(old), Some(new)) if !pair.is_unchanged() => {
                Some(inline(old)? + &paint(CHANGED, " -> ") + &inline(new)?)
            }
            _ => pair.sides().next().map_or(Some(String::new()), inline),
        };
        if pair.sides().any(|value| value.is_sensitive() && !value.is_null()) {
            self.line(indent, symbol, &format!("{label}{SENSITIVE}{comma}{}", self.remark(true)));
        } else if let Some(text) = inlined() {
            self.line(indent, symbol, &[label, &text, comma, &self.remark(true)].concat());
        } else if matches!(pair, Pair(Some(before), Some(after)) if shape(before) != shape(after)) {
            self.value(Pair(pair.0, None), label, comma, indent);
            self.value(Pair(None, pair.1), label, comma, indent);
        } else {
            let (open, close) = match pair.sides().next().map(shape) {
                Some((true, ..)) => ("{", "}"),
                Some((_, true, _)) => ("[", "]"),
                _ => ("<<-EOT", "EOT"),
            };
            self.line(indent, symbol, &[label, open, &self.remark(false)].concat());
            match open {
                "{" => self.map(pair, indent + 4),
                "[" => self.sequence(pair, indent + 4),
                _ => self.text(pair, indent + 4),
            }
            self.line(indent, " ", &[close, comma].concat());
        }
    }

    fn map(&mut self, pair: Pair<'_>, indent: usize) {
        let names: BTreeSet<&String> =
            pair.sides().filter_map(Value::entries).flat_map(|all| all.keys()).collect();
        let entries = names
            .into_iter()
            .map(|name| (name.as_str(), pair.map(|value| value.entries()?.get(name))));
        self.entries(entries.collect(), "element", indent);
    }

    fn sequence(&mut self, pair: Pair<'_>, indent: usize) {
        let [before, after] =
            [pair.0, pair.1].map(|side| side.and_then(Value::items).unwrap_or_default());
        let keys = |items: &[Value]| items.iter().map(Value::to_json_text).collect::<Vec<_>>();
        let operations = if before.is_empty() || after.is_empty() {
            let (old_len, new_len) = (before.len(), after.len());
            vec![DiffOp::Replace { old_index: 0, old_len, new_index: 0, new_len }]
        } else {
            capture_diff_slices(Algorithm::Myers, &keys(before), &keys(after))
        };
        let mut hidden = 0;
        for operation in operations {
            let (old, new) = (operation.old_range(), operation.new_range());
            // What took another's place is shown as a change of it.
            for offset in 0..old.len().max(new.len()) {
                let item = Pair(before[old.clone()].get(offset), after[new.clone()].get(offset));
                if item.is_unchanged() && !self.whole {
                    hidden += 1;
                    continue;
                }
                self.count_hidden(std::mem::take(&mut hidden), "element", indent);
                self.path.push(PathStep::Index(new.start + offset));
                self.value(item, "", ",", indent);
                self.path.pop();
            }
        }
        self.count_hidden(hidden, "element", indent);
    }

    fn text(&mut self, pair: Pair<'_>, indent: usize) {
        // Quoted, a tab or a carriage return cannot pass for the space that it may have replaced.
        let shown = |line: &str| {
            if line.contains(char::is_control) { quote(line) } else { line.to_owned() }
        };
        let [before, after] = [pair.0, pair.1].map(|side| {
            let lines = side.and_then(Value::as_str).map(|text| text.split('\n').map(shown));
            lines.into_iter().flatten().collect::<Vec<_>>()
        });
        // The empty line after a final line break matters only if one side lacks it.
        let ends_alike =
            [&before, &after].iter().all(|lines| lines.last().is_none_or(String::is_empty));
        let [before, after] =
            [&before, &after].map(|lines| &lines[..lines.len().saturating_sub(ends_alike.into())]);
        for operation in capture_diff_slices(Algorithm::Myers, before, after) {
            let (old, new) = (&before[operation.old_range()], &after[operation.new_range()]);
            if !matches!(operation, DiffOp::Equal { .. }) {
                old.iter().for_each(|line| self.line(indent, &paint(REMOVED, '-'), line));
                new.iter().for_each(|line| self.line(indent, &paint(ADDED, '+'), line));
            } else if self.whole || old.len() <= 2 * CONTEXT_LINES + 1 {
                old.iter().for_each(|line| self.line(indent, " ", line));
            } else {
                old[..CONTEXT_LINES].iter().for_each(|line| self.line(indent, " ", line));
                self.count_hidden(old.len() - 2 * CONTEXT_LINES, "line", indent);
                old[old.len() - CONTEXT_LINES..]
                    .iter()
                    .for_each(|line| self.line(indent, " ", line));
            }
        }
    }

    /// On a value that is shown on one line, a cause further inside it counts too.
    fn remark(&self, is_leaf: bool) -> String {
        let is_here =
            |cause: &Path| cause.0 == self.path || (is_leaf && cause.0.starts_with(&self.path));
        if self.forcing.iter().any(is_here) {
            paint(REMOVED, " # forces replacement")
        } else {
            String::new()
        }
    }

    fn count_hidden(&mut self, count: usize, noun: &str, indent: usize) {
        if count > 0 {
            self.line(
                indent,
                " ",
                &paint(
                    FAINT,
                    format!("# ({} hidden)", counted(count, &format!("unchanged {noun}"))),
                ),
            );
        }
    }

    /// `indent` is the column of the text. The symbol stands two before it.
    fn line(&mut self, indent: usize, symbol: &str, text: &str) {
        self.out.extend(repeat_n(' ', indent.saturating_sub(2)));
        self.out.extend([symbol, " ", text, "\n"]);
    }
}
