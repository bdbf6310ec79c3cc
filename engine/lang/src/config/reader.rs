//! Taking a block's body apart, in either syntax, and reporting what is left over.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use hullform_model::address::is_identifier;
use hullform_model::{Diagnostic, Diagnostics, Span, Type, Value};

use crate::eval::Evaluator;
use crate::syntax::{
    Attribute, Block, Body, Expr, ExprKind, Name, Syntax, Text, blocks_in_json, map_json_strings,
    parse_expression, parse_template,
};

/// Where every reader of one load reports. Reading goes on after an error, to find the next.
#[derive(Default)]
pub(crate) struct Problems(RefCell<Diagnostics>);

impl Problems {
    pub(crate) fn push(&self, problem: Diagnostic) {
        self.0.borrow_mut().push(problem);
    }

    pub(crate) fn extend(&self, problems: Diagnostics) {
        self.0.borrow_mut().extend(problems);
    }

    pub(crate) fn keep<T>(&self, result: Result<T, Diagnostic>) -> Option<T> {
        self.0.borrow_mut().keep(result)
    }

    pub(crate) fn into_inner(self) -> Diagnostics {
        self.0.into_inner()
    }
}

pub(crate) struct Reader<'a> {
    body: Body,
    /// The block's header, which is blamed for what the block lacks.
    pub(super) header: Option<Span>,
    pub(super) problems: &'a Problems,
    /// Every name that was asked for: the candidates for a misspelt one.
    arguments_asked: Vec<String>,
    blocks_asked: Vec<String>,
}

impl<'a> Reader<'a> {
    pub(crate) fn of_file(mut body: Body, problems: &'a Problems) -> Self {
        let mut first: HashMap<Arc<str>, Span> = HashMap::new();
        body.attributes.retain(|Attribute { name, syntax, .. }| {
            let earlier = *first.entry(name.text.clone()).or_insert(name.span);
            // In JSON, a repeated name may be a repeated block.
            let is_duplicate = earlier != name.span && *syntax == Syntax::Native;
            if is_duplicate {
                problems.push(duplicate("argument", &name.text, name.span, earlier));
            }
            !is_duplicate
        });
        Self { body, header: None, problems, arguments_asked: Vec::new(), blocks_asked: Vec::new() }
    }

    pub(super) fn new(block: Block, problems: &'a Problems) -> Self {
        Self { header: Some(block.header()), ..Self::of_file(block.body, problems) }
    }

    pub(super) fn nested(&self, block: Block) -> Self {
        Self::new(block, self.problems)
    }

    pub(super) fn has_native_argument(&self, name: &str) -> bool {
        self.body
            .attributes
            .iter()
            .any(|found| &*found.name.text == name && found.syntax == Syntax::Native)
    }

    /// An argument as it is written. In JSON, its strings are plain text.
    pub(super) fn verbatim(&mut self, name: &str) -> Option<Attribute> {
        self.arguments_asked.push(name.to_owned());
        let mut found = self.body.attributes.extract_if(.., |found| &*found.name.text == name);
        let first = found.next()?;
        for again in found {
            self.problems.push(duplicate("argument", name, again.name.span, first.name.span));
        }
        Some(first)
    }

    fn reinterpret(
        &self,
        found: Attribute,
        parse: fn(Text<'_>) -> Result<Expr, Diagnostic>,
    ) -> Attribute {
        if found.syntax == Syntax::Native {
            return found;
        }
        let broken = Expr::literal(Value::unknown(Type::Dynamic), found.expr.span);
        Attribute {
            expr: self.problems.keep(map_json_strings(found.expr, parse)).unwrap_or(broken),
            ..found
        }
    }

    /// An argument to evaluate. In JSON, its strings are templates.
    pub(super) fn argument(&mut self, name: &str) -> Option<Attribute> {
        self.verbatim(name).map(|found| self.reinterpret(found, parse_template))
    }

    pub(super) fn expression(&mut self, name: &str) -> Option<Expr> {
        Some(self.argument(name)?.expr)
    }

    /// An argument that names things, such as a type or an address. In JSON, its strings hold them.
    pub(super) fn symbolic(&mut self, name: &str) -> Option<Expr> {
        self.verbatim(name).map(|found| self.reinterpret(found, parse_expression).expr)
    }

    /// The items of a symbolic argument that must be written out as a list. Quoted items are what
    /// old versions of Terraform demanded, and still work there.
    pub(super) fn list_items(&self, list: Option<Expr>) -> Vec<Expr> {
        let Some(Expr { kind, span }) = list else { return Vec::new() };
        let ExprKind::Tuple(items) = kind else {
            let error = Diagnostic::error("expected a list").at(span);
            self.problems.push(error.detail("This must be written out in square brackets."));
            return Vec::new();
        };
        let unquoted = items.into_iter().map(|item| map_json_strings(item, parse_expression));
        unquoted.filter_map(|item| self.problems.keep(item)).collect()
    }

    pub(super) fn constant(&mut self, name: &str, ty: &Type) -> Option<(Value, Span)> {
        let expr = self.verbatim(name)?.expr;
        let value = Evaluator::CONSTANT.eval_as(&expr, ty, &format!("value of `{name}`"));
        Some((self.problems.keep(value)?, expr.span))
    }

    pub(super) fn flag(&mut self, name: &str) -> Option<bool> {
        self.constant(name, &Type::Bool)?.0.as_bool()
    }

    pub(super) fn text(&mut self, name: &str) -> Option<Name> {
        let (value, span) = self.constant(name, &Type::String)?;
        Some(Name { text: value.as_str()?.into(), span })
    }

    pub(super) fn required<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self, &str) -> Option<T>,
    ) -> Option<T> {
        if !self.body.attributes.iter().any(|found| &*found.name.text == name) {
            let error = Diagnostic::error("missing required argument").or_at(self.header);
            self.problems.push(
                error.detail(format!("`{name}` is required.")).hint(format!("add `{name} = …`")),
            );
        }
        read(self, name)
    }

    /// The blocks of one kind. `labels` says what each of their labels means.
    pub(crate) fn blocks(&mut self, kind: &str, labels: &[&str]) -> Vec<Block> {
        self.blocks_asked.push(kind.to_owned());
        let mut blocks: Vec<_> =
            self.body.blocks.extract_if(.., |b| &*b.kind.text == kind).collect();
        let is_block =
            |found: &mut Attribute| found.syntax == Syntax::Json && &*found.name.text == kind;
        for property in self.body.attributes.extract_if(.., is_block) {
            blocks.extend(
                self.problems.keep(blocks_in_json(property, labels.len())).into_iter().flatten(),
            );
        }
        blocks.retain(|block| self.problems.keep(check_labels(block, labels)).is_some());
        blocks
    }

    /// A block of a kind that may be written once.
    pub(super) fn block(&mut self, kind: &str) -> Option<Self> {
        let mut blocks = self.blocks(kind, &[]).into_iter();
        let first = blocks.next()?;
        for again in blocks {
            self.problems.push(duplicate("block", kind, again.header(), first.header()));
        }
        Some(self.nested(first))
    }

    /// Reports each use of something that Terraform has and Hullform lacks.
    pub(super) fn refuse(&mut self, name: &str, detail: &str) {
        let arguments = self.body.attributes.extract_if(.., |found| &*found.name.text == name);
        let blocks = self.body.blocks.extract_if(.., |found| &*found.kind.text == name);
        for span in arguments.map(|found| found.name.span).chain(blocks.map(|found| found.header()))
        {
            let error = Diagnostic::error(format!("`{name}` is not supported"));
            self.problems.push(error.detail(detail).at(span));
        }
    }

    pub(super) fn skip(&mut self, name: &str) {
        self.body.attributes.retain(|found| &*found.name.text != name);
        self.body.blocks.retain(|found| &*found.kind.text != name);
    }

    pub(super) fn refuse_computed(&mut self, name: &str) {
        for found in self.body.attributes.extract_if(.., |found| &*found.name.text == name) {
            let error = Diagnostic::error("attribute cannot be set").at(found.name.span);
            self.problems
                .push(error.detail(format!("The provider decides `{name}`.")).hint("remove it"));
        }
    }

    /// The arguments that nobody asked for, for a block whose names are the user's own.
    pub(super) fn other_arguments(&mut self) -> Vec<Attribute> {
        self.other_verbatim()
            .into_iter()
            .map(|found| self.reinterpret(found, parse_template))
            .collect()
    }

    pub(crate) fn other_verbatim(&mut self) -> Vec<Attribute> {
        std::mem::take(&mut self.body.attributes)
    }

    /// Reports whatever nobody asked for.
    pub(crate) fn finish(self) {
        let (arguments, blocks) = (&self.arguments_asked, &self.blocks_asked);
        let unexpected = |what: &str, name: &Name, other_form: &[String], advice: String| {
            let error = Diagnostic::error(format!("unsupported {what}"))
                .detail(format!("No {what} `{}` is expected here.", name.text))
                .at(name.span);
            let mut names: Vec<&str> = arguments.iter().chain(blocks).map(String::as_str).collect();
            names.retain(|name| *name != "dynamic");
            names.sort_unstable();
            names.dedup();
            self.problems.push(match other_form.iter().any(|other| **other == *name.text) {
                true => error.hint(advice),
                false if names.is_empty() => error.hint("remove it"),
                false => error
                    .hint(format!("expected one of {}", names.join(", ")))
                    .suggest(&name.text, names),
            });
        };
        for Attribute { name, .. } in &self.body.attributes {
            unexpected(
                "argument",
                name,
                blocks,
                format!("it is a block: write `{} {{ … }}`", name.text),
            );
        }
        for Block { kind, .. } in &self.body.blocks {
            unexpected(
                "block",
                kind,
                arguments,
                format!("it is an argument: write `{} = …`", kind.text),
            );
        }
    }
}

fn check_labels(block: &Block, meanings: &[&str]) -> Result<(), Diagnostic> {
    if block.labels.len() != meanings.len() {
        let example: String = meanings.iter().map(|meaning| format!(" \"{meaning}\"")).collect();
        return Err(Diagnostic::error("wrong number of labels")
            .hint(format!("write `{}{example} {{`", block.kind.text))
            .at(block.header()));
    }
    match block.labels.iter().find(|label| !is_identifier(&label.text)) {
        Some(label) => Err(Diagnostic::error("invalid name")
            .detail("A name starts with a letter or `_`, and goes on with those, digits or `-`.")
            .at(label.span)),
        None => Ok(()),
    }
}

pub(crate) fn duplicate(what: &str, name: &str, again: Span, first: Span) -> Diagnostic {
    Diagnostic::error(format!("duplicate {what}"))
        .detail(format!("`{name}` is already there."))
        .hint("remove or rename one of them")
        .at(again)
        .related(first, "first written here")
}
