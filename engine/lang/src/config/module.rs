//! From the files of one folder to a [`Module`].

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt::Display;
use std::sync::Arc;

use hullform_model::provider::Providers;
use hullform_model::{Diagnostic, Mode, Resource, Span};

use super::reader::{Problems, Reader, duplicate};
use super::{
    Arguments, Formula, Module, ModuleCall, ProviderBlock, ProviderName, Repetition, ResourceBlock,
    overrides,
};
use crate::reference::{Collector, Reference, Referent};
use crate::syntax::{
    Attribute, Block, Body, Expr, ExprKind, Step, map_json_strings, parse_expression,
};

/// Builds one module. Each kind of block is read by a method in the file for its family.
pub(super) struct Decoder<'a> {
    pub(super) module: Module,
    /// They join the module at the end.
    pub(super) resources: BTreeMap<Resource, ResourceBlock>,
    pub(super) providers: &'a Providers,
    pub(super) problems: &'a Problems,
    /// From a name that `required_providers` gives a provider, to the provider's own.
    pub(super) local_names: BTreeMap<Arc<str>, Arc<str>>,
}

pub(super) fn decode(
    files: Vec<Body>,
    override_files: Vec<Body>,
    providers: &Providers,
    problems: &Problems,
) -> Module {
    let (module, resources, local_names) = Default::default();
    let mut decoder = Decoder { module, resources, providers, problems, local_names };
    let readers = |files: Vec<Body>| -> Vec<_> {
        files.into_iter().map(|body| Reader::of_file(body, problems)).collect()
    };
    let (mut files, mut override_files) = (readers(files), readers(override_files));
    for block in
        files.iter_mut().chain(&mut override_files).flat_map(|file| file.blocks("terraform", &[]))
    {
        decoder.settings(Reader::new(block, problems));
    }
    type Decode<'a> = fn(&mut Decoder<'a>, Block);
    let kinds: [(&str, &[&str], Decode<'_>); 11] = [
        ("variable", &["NAME"], Decoder::variable),
        ("locals", &[], Decoder::locals),
        ("output", &["NAME"], Decoder::output),
        ("provider", &["NAME"], Decoder::provider),
        ("resource", &["TYPE", "NAME"], |decoder, block| {
            decoder.resource(block, Mode::Managed, false)
        }),
        ("data", &["TYPE", "NAME"], |decoder, block| decoder.resource(block, Mode::Data, false)),
        ("module", &["NAME"], Decoder::call),
        ("check", &["NAME"], Decoder::check),
        ("moved", &[], Decoder::moved),
        ("removed", &[], Decoder::removed),
        ("import", &[], Decoder::import),
    ];
    for (kind, labels, decode) in kinds {
        let mut blocks: Vec<Block> =
            files.iter_mut().flat_map(|file| file.blocks(kind, labels)).collect();
        for change in override_files.iter_mut().flat_map(|file| file.blocks(kind, labels)) {
            overrides::apply(&mut blocks, change, problems);
        }
        blocks.into_iter().for_each(|block| decode(&mut decoder, block));
    }
    for mut file in files.into_iter().chain(override_files) {
        file.refuse(
            "ephemeral",
            "Hullform has no ephemeral resources. Cluster credentials are never stored.",
        );
        file.finish();
    }
    Module { resources: decoder.resources.into_iter().collect(), ..decoder.module }
}

/// What an expression may refer to besides the module's declarations.
#[derive(Clone, Copy)]
pub(super) struct Allowed<'a> {
    /// `None` where the block that had it is gone, so that an instance may have any key.
    pub(super) repetition: Option<&'a Repetition>,
    pub(super) this: bool,
}

impl<'a> Allowed<'a> {
    pub(super) const PLAIN: Self = Self::within(&Repetition::Once);

    pub(super) const fn within(repetition: &'a Repetition) -> Self {
        Self { repetition: Some(repetition), this: false }
    }

    fn check(self, reference: &Reference) -> Result<(), Diagnostic> {
        let detail = match (&reference.referent, self.repetition) {
            (Referent::CountIndex, None | Some(Repetition::Count(_)))
            | (Referent::EachKey | Referent::EachValue, None | Some(Repetition::ForEach(_))) => {
                return Ok(());
            }
            (Referent::CountIndex, _) => "`count.index` exists only in a block that has `count`.",
            (Referent::EachKey | Referent::EachValue, _) => {
                "`each` exists only in a block that has `for_each`."
            }
            (Referent::This, _) if !self.this => {
                "`self` exists only in a postcondition or a provisioner."
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error("invalid reference").detail(detail).at(reference.span))
    }
}

impl Decoder<'_> {
    pub(super) fn references(
        &self,
        allowed: Allowed<'_>,
        visit: impl FnOnce(&mut Collector),
    ) -> Vec<Reference> {
        let mut collector = Collector::default();
        visit(&mut collector);
        self.problems.extend(collector.problems);
        collector.references.retain(|found| self.problems.keep(allowed.check(found)).is_some());
        collector.references
    }

    pub(super) fn formula(
        &self,
        Attribute { name, expr, .. }: Attribute,
        allowed: Allowed<'_>,
    ) -> Formula {
        Formula {
            references: self.references(allowed, |found| found.expr(&expr)),
            expr,
            span: name.span,
        }
    }

    /// `count` or `for_each`, and its references.
    pub(super) fn repetition(&self, reader: &mut Reader<'_>) -> (Repetition, Vec<Reference>) {
        let (count, for_each) = (reader.expression("count"), reader.expression("for_each"));
        let references =
            self.references(Allowed::PLAIN, |found| found.all(count.iter().chain(&for_each)));
        let repetition = match (count, for_each) {
            (None, None) => Repetition::Once,
            (None, Some(collection)) => Repetition::ForEach(collection),
            (Some(count), for_each) => {
                if let Some(also) = for_each {
                    let error = Diagnostic::error("both `count` and `for_each`").at(also.span);
                    self.problems
                        .push(error.related(count.span, "`count` is here").hint("keep one"));
                }
                Repetition::Count(count)
            }
        };
        (repetition, references)
    }

    pub(super) fn depends_on(&self, reader: &mut Reader<'_>) -> Vec<Reference> {
        let list = reader.symbolic("depends_on");
        let mut items = reader.list_items(list);
        items.retain(|item| {
            let error = Diagnostic::error("invalid `depends_on`").at(item.span);
            let is_name = matches!(item.kind, ExprKind::Named(..));
            let checked = is_name
                .then_some(())
                .ok_or(error.detail("Each item names a resource or a module."));
            self.problems.keep(checked).is_some()
        });
        let mut references = self.references(Allowed::PLAIN, |found| found.all(&items));
        references.iter_mut().for_each(|reference| reference.orders_only = true);
        references
    }

    /// `NAME` or `NAME.ALIAS`.
    pub(super) fn provider_name(&self, expr: Expr) -> Option<ProviderName> {
        let expr = self.problems.keep(map_json_strings(expr, parse_expression))?;
        let parts = match &expr.kind {
            ExprKind::Named(name, steps) => match steps.as_slice() {
                [] => Some((name, None)),
                [Step::Attribute(alias)] => Some((name, Some(alias.text.clone()))),
                _ => None,
            },
            _ => None,
        };
        let error =
            Diagnostic::error("invalid provider reference").hint("write NAME or NAME.ALIAS");
        let (name, alias) = self.problems.keep(parts.ok_or(error.at(expr.span)))?;
        Some(ProviderName { name: self.local_names.get(name).unwrap_or(name).clone(), alias })
    }

    /// The `terraform` block.
    fn settings(&mut self, mut reader: Reader<'_>) {
        self.requirements(&mut reader);
        for block in reader.blocks("backend", &["TYPE"]) {
            self.module.backend = Some(block.header());
        }
        reader.refuse("cloud", "A state that is shared needs `backend \"azurerm\"`.");
        reader.refuse("encryption", "HULLFORM_PASSPHRASE encrypts the state and saved plans.");
        for kind in ["experiments", "provider_meta"] {
            reader.refuse(kind, "Hullform has no such setting.");
        }
        reader.finish();
    }

    fn provider(&mut self, block: Block) {
        let (label, span) = (block.labels[0].clone(), block.header());
        let name = self.local_names.get(&label.text).unwrap_or(&label.text).clone();
        let found = self.providers.named(&name).map_err(|error| error.at(label.span));
        let Some(provider) = self.problems.keep(found) else { return };
        let mut reader = Reader::new(block, self.problems);
        let alias = reader.text("alias").map(|alias| alias.text);
        reader.text("version");
        reader.refuse(
            "for_each",
            "Write one `provider` block, with an `alias`, for each configuration.",
        );
        let arguments = Arguments::bind(reader, &provider.schema().config);
        let declared = ProviderBlock {
            references: self
                .references(Allowed::PLAIN, |found| arguments.collect_references(found)),
            borrows: provider
                .borrows(&arguments.names())
                .into_iter()
                .map(ProviderName::default_for)
                .collect(),
            arguments,
            span: Some(span),
        };
        let name = ProviderName { name, alias };
        let span_of = |block: &ProviderBlock| block.span.unwrap_or(span);
        self.problems.keep(declare(
            &mut self.module.providers,
            "provider",
            name,
            declared,
            span_of,
        ));
    }

    fn call(&mut self, block: Block) {
        let (name, span) = (block.labels[0].text.clone(), block.header());
        let mut reader = Reader::new(block, self.problems);
        let source = reader.required("source", Reader::text);
        reader.refuse("version", "It is for registry modules. Pin a git source with `?ref=TAG`.");
        reader.refuse("lifecycle", "Use `count` to turn a module on or off.");
        let (repetition, mut references) = self.repetition(&mut reader);
        references.extend(self.depends_on(&mut reader));
        let providers = match reader.symbolic("providers").map(|expr| (expr.kind, expr.span)) {
            None => BTreeMap::new(),
            Some((ExprKind::Object(entries), _)) => (entries.into_iter())
                .filter_map(|(inner, outer)| {
                    self.provider_name(inner).zip(self.provider_name(outer))
                })
                .collect(),
            Some((_, span)) => {
                let error = Diagnostic::error("invalid `providers`").at(span);
                self.problems.push(error.hint("write { NAME = NAME.ALIAS }"));
                BTreeMap::new()
            }
        };
        let arguments = (reader.other_arguments().into_iter())
            .map(|given| {
                (given.name.text.clone(), self.formula(given, Allowed::within(&repetition)))
            })
            .collect();
        reader.finish();
        let Some(source) = source else { return self.module.incomplete = true };
        let (source, source_span) = (source.text.to_string(), source.span);
        let call =
            ModuleCall { source, source_span, repetition, arguments, providers, references, span };
        self.problems
            .keep(declare(&mut self.module.calls, "module call", name, call, |call| call.span));
    }
}

pub(super) fn declare<K: Ord + Display, V>(
    declared: &mut BTreeMap<K, V>,
    what: &str,
    name: K,
    declaration: V,
    span_of: impl Fn(&V) -> Span,
) -> Result<(), Diagnostic> {
    match declared.entry(name) {
        Entry::Vacant(free) => {
            free.insert(declaration);
            Ok(())
        }
        Entry::Occupied(first) => Err(duplicate(
            what,
            &first.key().to_string(),
            span_of(&declaration),
            span_of(first.get()),
        )),
    }
}
