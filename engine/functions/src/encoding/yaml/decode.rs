//! Builds a value from the events of one YAML document.

use std::collections::{BTreeMap, HashMap};

use granit_parser::{Event, Marker, Options, Parser, StrInput, Tag};
use hullform_model::{Type, Value};

use super::scalar::{core_name, resolve, resolve_for_kubernetes};
use crate::call::{Fault, Outcome};
use crate::limits;

pub(crate) fn decode(text: &str) -> Outcome {
    reader(text, Dialect::Terraform)?.document()
}

/// Every document, as Kubernetes reads them. An empty one is null.
pub(crate) fn decode_stream(text: &str) -> Outcome {
    let mut reader = reader(text.trim_start_matches('\u{feff}'), Dialect::Kubernetes)?;
    let (_stream_start, mut documents) = (reader.next()?, Vec::new());
    while matches!(reader.next()?, Event::DocumentStart { .. }) {
        documents.push(reader.next_node(0)?.value);
        let _document_end = reader.next()?;
    }
    Ok(Value::tuple(documents))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Terraform,
    Kubernetes,
}

fn reader(text: &str, dialect: Dialect) -> Outcome<Reader<'_>> {
    if text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')) {
        return Err(Fault::at(0, "invalid YAML: it holds a control character"));
    }
    // These bring the parser in line with libyaml, which Terraform's is a port of.
    let mut options = Options::default();
    options.block_scalar_eof_without_line_feed = true;
    options.block_scalar_indent_at_least_one = true;
    options.bom_inside_document_as_content = true;
    options.flow_nesting_limit = limits::DEPTH + 1;
    options.block_nesting_limit = limits::DEPTH + 1;
    options.set_emit_comments(false);
    Ok(Reader {
        dialect,
        parser: Parser::new_from_str_with_options(text, options),
        position: Marker::default(),
        anchors: HashMap::new(),
        total: Size::default(),
    })
}

struct Reader<'a> {
    dialect: Dialect,
    parser: Parser<'a, StrInput<'a>>,
    position: Marker,
    /// Only finished nodes are here, so none can hold itself.
    anchors: HashMap<usize, (Node, Size)>,
    total: Size,
}

#[derive(Clone)]
struct Node {
    value: Value,
    /// The levels of collections in it.
    height: usize,
}

/// Aliases share memory here, but whatever walks the value later pays for each in full.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Outcome {
        let (_stream_start, start) = (self.next()?, self.next()?);
        if !matches!(start, Event::DocumentStart { .. }) {
            return Err(Fault::at(0, "the YAML text holds no document"));
        }
        let root = self.next_node(0)?;
        let (_document_end, end) = (self.next()?, self.next()?);
        if !matches!(end, Event::StreamEnd { .. }) {
            return Err(self.fault("only one document is allowed"));
        }
        Ok(root.value)
    }

    fn next(&mut self) -> Outcome<Event<'a>> {
        match self.parser.next() {
            Some(Ok((event, span))) => {
                self.position = span.start;
                Ok(event)
            }
            Some(Err(error)) => {
                self.position = *error.marker();
                Err(self.fault("syntax error").because(error.info()))
            }
            None => Err(self.fault("it ends too early")),
        }
    }

    fn next_node(&mut self, depth: usize) -> Outcome<Node> {
        let event = self.next()?;
        self.node(&event, depth)
    }

    fn node(&mut self, event: &Event<'a>, depth: usize) -> Outcome<Node> {
        let before = self.total;
        let node = match event {
            Event::Alias { anchor_id, .. } => return self.alias(*anchor_id, depth),
            Event::SequenceStart { tag, .. } => {
                self.open(tag.as_deref(), "seq", depth)?;
                self.sequence(depth + 1)?
            }
            Event::MappingStart { tag, .. } => {
                self.open(tag.as_deref(), "map", depth)?;
                self.mapping(depth + 1)?
            }
            _ => Node { value: self.scalar(event)?, height: 0 },
        };
        self.grow(Size { values: 1, bytes: 0 })?;
        if let Some(anchor) = event.anchor_id() {
            let values = self.total.values - before.values;
            let size = Size { values, bytes: self.total.bytes - before.bytes };
            self.anchors.insert(anchor, (node.clone(), size));
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Outcome<Node> {
        let known = self.anchors.get(&anchor).cloned();
        let (node, size) =
            known.ok_or_else(|| self.fault("an alias must name a finished value"))?;
        limits::check_depth(depth + node.height)?;
        self.grow(size)?;
        Ok(node)
    }

    fn scalar(&mut self, event: &Event<'a>) -> Outcome {
        let (text, style) = event.scalar().ok_or_else(|| self.fault("expected a scalar"))?;
        self.grow(Size { values: 0, bytes: text.len() })?;
        let resolved = match (self.dialect, event.tag()) {
            (Dialect::Kubernetes, None) => resolve_for_kubernetes(text, style),
            (_, tag) => resolve(text, style, tag),
        };
        resolved.map_err(|problem| self.fault(problem))
    }

    fn open(&self, tag: Option<&Tag>, expected: &str, depth: usize) -> Outcome<()> {
        if tag.is_some_and(|tag| core_name(tag).as_deref() != Some(expected)) {
            return Err(self.fault("the tag is not supported here"));
        }
        limits::check_depth(depth + 1)
    }

    fn sequence(&mut self, depth: usize) -> Outcome<Node> {
        let (mut items, mut tallest) = (Vec::new(), 0);
        loop {
            let event = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                return Ok(Node { value: Value::tuple(items), height: tallest + 1 });
            }
            let item = self.node(&event, depth)?;
            tallest = tallest.max(item.height);
            items.push(item.value);
        }
    }

    /// As in Terraform, the later of two entries wins, even if it comes from a merge.
    fn mapping(&mut self, depth: usize) -> Outcome<Node> {
        let (mut entries, mut tallest) = (BTreeMap::new(), 0);
        loop {
            let event = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                return Ok(Node { value: Value::object(entries), height: tallest + 1 });
            }
            let key = self.key(&event)?;
            let Node { value, height } = self.next_node(depth)?;
            tallest = tallest.max(height);
            if key == "<<" && event.tag().is_none() {
                let several = value.items().filter(|_| self.dialect == Dialect::Kubernetes);
                // Of several mappings, the first wins.
                for merged in several.unwrap_or(std::slice::from_ref(&value)).iter().rev() {
                    let merged =
                        merged.entries().ok_or_else(|| self.fault("`<<` needs one mapping"))?;
                    entries.extend(merged.clone());
                }
            } else {
                entries.insert(key, value);
            }
        }
    }

    fn key(&mut self, event: &Event<'a>) -> Outcome<String> {
        let key = self.scalar(event)?.convert(&Type::String).ok();
        let key = key.as_ref().and_then(Value::as_str);
        Ok(key.ok_or_else(|| self.fault("a key must not be null"))?.to_owned())
    }

    fn grow(&mut self, by: Size) -> Outcome<()> {
        self.total.values += by.values;
        self.total.bytes += by.bytes;
        limits::check_elements(self.total.values)?;
        limits::check_text(self.total.bytes)
    }

    fn fault(&self, problem: &str) -> Fault {
        let (line, column) = (self.position.line(), self.position.col() + 1);
        Fault::at(0, format!("invalid YAML on line {line}, column {column}: {problem}"))
    }
}
