//! The part of a block that belongs to its provider, matched against the provider's schema.

use std::sync::Arc;

use hullform_model::schema::{self, NestedBlock, Presence};
use hullform_model::{Diagnostic, Path, PathStep, Span};

use super::reader::Reader;
use crate::reference::Collector;
use crate::syntax::{Attribute, Block, Expr, ExprKind};

/// Only names that the schema has. Values are checked when they are evaluated.
#[derive(Default)]
pub struct Arguments {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) blocks: Vec<(Arc<str>, Nested)>,
    pub(crate) header: Option<Span>,
}

/// One way of writing nested blocks.
pub(crate) enum Nested {
    Static(Arguments),
    Dynamic {
        collection: Expr,
        iterator: Arc<str>,
        content: Arguments,
    },
    /// `name = [{ … }]`, where the schema allows it.
    Assigned(Expr),
}

impl Arguments {
    pub(super) fn bind(mut reader: Reader<'_>, schema: &schema::Block) -> Self {
        let mut arguments = Self { header: reader.header, ..Self::default() };
        for (name, attribute) in &schema.attributes {
            match attribute.presence {
                Presence::Required => {
                    arguments.attributes.extend(reader.required(name, Reader::argument))
                }
                Presence::Computed => reader.refuse_computed(name),
                _ => arguments.attributes.extend(reader.argument(name)),
            }
        }
        for (name, advice) in &schema.renamed {
            reader
                .refuse(name, &format!("It is from an earlier version of the provider: {advice}."));
        }
        for (name, reason) in &schema.needless {
            reader.refuse(name, &format!("{reason}, so it is not needed: remove it."));
        }
        for (name, way_out) in &schema.lacking {
            reader.refuse(
                name,
                &format!("Terraform's provider has it, and Hullform does not: {way_out}."),
            );
        }
        schema.ignored.iter().for_each(|name| reader.skip(name));
        let mut generators = reader.blocks("dynamic", &["BLOCK"]);
        for (name, nested) in &schema.blocks {
            let assigned = (nested.assignable && reader.has_native_argument(name))
                .then(|| reader.expression(name));
            let mut written: Vec<(Span, Nested)> = Vec::new();
            written.extend(assigned.flatten().map(|expr| (expr.span, Nested::Assigned(expr))));
            for block in reader.blocks(name, &[]) {
                written.push((
                    block.header(),
                    Nested::Static(Self::bind(reader.nested(block), &nested.block)),
                ));
            }
            for block in generators.extract_if(.., |block| *block.labels[0].text == **name) {
                let header = block.header();
                written
                    .extend(bind_dynamic(&reader, block, nested).map(|dynamic| (header, dynamic)));
            }
            written.sort_by_key(|(span, _)| *span);
            arguments
                .blocks
                .extend(written.into_iter().map(|(_, way)| (name.as_str().into(), way)));
        }
        for label in generators.iter().map(|block| &block.labels[0]) {
            let error = Diagnostic::error("unsupported block").at(label.span);
            let error = error.detail(format!("No block `{}` is expected here.", label.text));
            reader.problems.push(error.suggest(&label.text, schema.blocks.keys()));
        }
        reader.finish();
        arguments
    }

    /// The arguments and kinds of block that are written.
    pub fn names(&self) -> Vec<&str> {
        let attributes = self.attributes.iter().map(|attribute| &*attribute.name.text);
        attributes.chain(self.blocks.iter().map(|(name, _)| &**name)).collect()
    }

    pub(super) fn collect_references(&self, collector: &mut Collector) {
        collector.all(self.attributes.iter().map(|attribute| &attribute.expr));
        for (_, nested) in &self.blocks {
            match nested {
                Nested::Static(block) => block.collect_references(collector),
                Nested::Assigned(expr) => collector.expr(expr),
                Nested::Dynamic { collection, iterator, content } => {
                    collector.expr(collection);
                    collector.binding([iterator], |inner| content.collect_references(inner));
                }
            }
        }
    }

    /// The text nearest to the value at `path`.
    pub fn span_of(&self, path: &Path) -> Option<Span> {
        self.locate(&path.0).or(self.header)
    }

    fn locate(&self, path: &[PathStep]) -> Option<Span> {
        let [PathStep::Key(name), rest @ ..] = path else { return None };
        if let Some(found) = self.attributes.iter().find(|found| *found.name.text == **name) {
            return Some(locate_in(&found.expr, rest));
        }
        let (position, inner) = match rest {
            [PathStep::Index(position), inner @ ..] => (*position, inner),
            _ => (0, rest),
        };
        let ways = self.blocks.iter().filter(|(kind, _)| **kind == **name);
        match &ways.take(position + 1).last()?.1 {
            Nested::Assigned(expr) => Some(locate_in(expr, rest)),
            Nested::Static(block) | Nested::Dynamic { content: block, .. } => {
                block.locate(inner).or(block.header)
            }
        }
    }
}

fn locate_in(expr: &Expr, path: &[PathStep]) -> Span {
    let part = match (&expr.kind, path.first()) {
        (ExprKind::Tuple(items), Some(PathStep::Index(index))) => items.get(*index),
        (ExprKind::Object(entries), Some(PathStep::Key(name))) => entries
            .iter()
            .rfind(|(key, _)| key.as_literal().and_then(|key| key.as_str()) == Some(name))
            .map(|(_, value)| value),
        _ => None,
    };
    part.map_or(expr.span, |part| locate_in(part, &path[1..]))
}

fn bind_dynamic(parent: &Reader<'_>, block: Block, nested: &NestedBlock) -> Option<Nested> {
    let (kind, header) = (block.labels[0].text.clone(), block.header());
    let mut reader = parent.nested(block);
    let collection = reader.required("for_each", Reader::expression);
    let iterator = reader.symbolic("iterator").map_or(Some(kind), |expr| {
        let error = Diagnostic::error("invalid iterator").detail("It must be a bare name.");
        reader.problems.keep(expr.as_keyword().cloned().ok_or(error.at(expr.span)))
    });
    let missing =
        Diagnostic::error("missing `content` block").hint("add `content { … }`").at(header);
    let content = reader.block("content").ok_or(missing);
    let content =
        reader.problems.keep(content).map(|content| Arguments::bind(content, &nested.block));
    reader.finish();
    Some(Nested::Dynamic { collection: collection?, iterator: iterator?, content: content? })
}
