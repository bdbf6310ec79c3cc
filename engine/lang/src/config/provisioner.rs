//! `provisioner` blocks, of which there is one kind: `local-exec`.

use std::sync::{Arc, LazyLock};

use hullform_model::schema::{self, Attribute};
use hullform_model::{Diagnostic, Resource, Span, Type};

use super::module::{Allowed, Decoder};
use super::reader::Reader;
use super::{Arguments, Repetition};
use crate::reference::{Reference, Referent};
use crate::syntax::Block;

const ONLY_LOCAL: &str = "Hullform runs commands only on its own machine, with `local-exec`.";

/// A command that is run once an object is created, or before it is deleted.
pub struct Provisioner {
    pub when: When,
    pub continues_on_failure: bool,
    pub arguments: Arguments,
    /// The attributes of its own object that it reads. `None` stands for all of them.
    own_attributes: Vec<Option<Arc<str>>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Create,
    Destroy,
}

impl Provisioner {
    pub fn schema() -> &'static schema::Block {
        static SCHEMA: LazyLock<schema::Block> = LazyLock::new(|| {
            schema::Block::new()
                .attribute("command", Attribute::required(Type::String))
                .attribute("interpreter", Attribute::optional(Type::list(Type::String)))
                .attribute("working_dir", Attribute::optional(Type::String))
                .attribute("environment", Attribute::optional(Type::map(Type::String)))
                .attribute("quiet", Attribute::optional(Type::Bool))
        });
        &SCHEMA
    }

    /// Whether it may read that attribute of its own object.
    pub fn reads(&self, attribute: &str) -> bool {
        self.own_attributes.iter().any(|read| read.as_deref().is_none_or(|read| read == attribute))
    }
}

/// The block that provisioners are written in.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Resource(&'a Resource, &'a Repetition),
    Removal,
}

impl Decoder<'_> {
    /// The provisioners, and their references to other declarations.
    pub(super) fn provisioners(
        &self,
        reader: &mut Reader<'_>,
        owner: Owner<'_>,
    ) -> (Vec<Provisioner>, Vec<Reference>) {
        reader.refuse("connection", ONLY_LOCAL);
        let mut references = Vec::new();
        let blocks = reader.blocks("provisioner", &["TYPE"]).into_iter();
        let read = blocks.filter_map(|block| self.provisioner(block, owner, &mut references));
        (read.collect(), references)
    }

    fn provisioner(
        &self,
        block: Block,
        owner: Owner<'_>,
        others: &mut Vec<Reference>,
    ) -> Option<Provisioner> {
        let (kind, span) = (&block.labels[0].text, block.header());
        if &**kind != "local-exec" {
            let error = Diagnostic::error(format!("provisioner `{kind}` is not supported"));
            self.problems.push(error.detail(ONLY_LOCAL).suggest(kind, ["local-exec"]).at(span));
            return None;
        }
        let mut reader = Reader::new(block, self.problems);
        let when = match keyword(&mut reader, "when", ["create", "destroy"]) {
            "destroy" => When::Destroy,
            _ => When::Create,
        };
        let continues_on_failure =
            keyword(&mut reader, "on_failure", ["fail", "continue"]) == "continue";
        reader.refuse("connection", ONLY_LOCAL);
        let arguments = Arguments::bind(reader, Provisioner::schema());

        let (resource, repetition) = match owner {
            Owner::Resource(resource, repetition) => (Some(resource), Some(repetition)),
            Owner::Removal if when == When::Destroy => (None, None),
            Owner::Removal => {
                let error = Diagnostic::error("a `removed` block creates nothing").at(span);
                self.problems.push(error.hint("add `when = destroy`"));
                return None;
            }
        };
        let mut own_attributes = Vec::new();
        let allowed = Allowed { repetition, this: true };
        for reference in self.references(allowed, |found| arguments.collect_references(found)) {
            match (&reference.referent, when) {
                (Referent::This, _) => own_attributes.push(reference.attribute(false).cloned()),
                (referent, When::Destroy) if !outlives_its_block(referent) => {
                    self.problems.push(unavailable_at_destroy().at(reference.span));
                }
                // It runs once its own object exists, so naming that is no cycle.
                (Referent::Resource(named), _) if Some(named) == resource => {
                    let is_keyed = repetition.is_some_and(Repetition::is_keyed);
                    own_attributes.push(reference.attribute(is_keyed).cloned());
                }
                _ => others.push(reference),
            }
        }
        Some(Provisioner { when, continues_on_failure, arguments, own_attributes, span })
    }
}

/// Whether it has a value for an instance that the configuration no longer asks for.
fn outlives_its_block(referent: &Referent) -> bool {
    use Referent::{EachValue, Local, Module, Resource, Variable};
    !matches!(referent, Variable(_) | Local(_) | Resource(_) | Module(_) | EachValue)
}

fn unavailable_at_destroy() -> Diagnostic {
    Diagnostic::error("invalid reference from a destroy provisioner")
        .detail("It may read only `self`, `count.index`, `each.key` and `path`.")
        .hint("keep the value in the resource, as in the `input` of a `terraform_data`")
}

/// The first choice is the default. Quotes are what old versions of Terraform demanded.
fn keyword(reader: &mut Reader<'_>, name: &str, choices: [&'static str; 2]) -> &'static str {
    let [default, other] = choices;
    let Some(expr) = reader.symbolic(name) else { return default };
    let written = expr.as_keyword().map(|word| &**word).or_else(|| expr.as_literal()?.as_str());
    choices.into_iter().find(|choice| Some(*choice) == written).unwrap_or_else(|| {
        let error = Diagnostic::error(format!("invalid `{name}`")).at(expr.span);
        reader.problems.push(error.hint(format!("write {default} or {other}")));
        default
    })
}
