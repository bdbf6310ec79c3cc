//! The `moved`, `removed` and `import` blocks.

use std::rc::Rc;

use hullform_model::{
    Diagnostic, InstanceAddress, InstanceKey, Mode, ModulePath, Resource, Selector, Value,
};

use super::module::{Allowed, Decoder};
use super::provisioner::Owner;
use super::reader::Reader;
use super::{Arguments, Config, Import, Lifecycle, Move, Removal, Repetition, ResourceBlock};
use crate::syntax::{Block, Expr, ExprKind, Step};

impl Config {
    /// Makes it as if this were the only `import` block.
    pub fn import_only(&mut self, to: &InstanceAddress, id: &str) -> Result<(), Diagnostic> {
        let block = self.block(&to.block).filter(|_| to.mode() == Mode::Managed);
        let span = block.map(|block| block.span).ok_or_else(|| {
            Diagnostic::error("import target is not declared")
                .detail(format!("There is no `resource` block for {to}."))
                .hint("write one, or an `import` block for `plan -generate-config-out=FILE`")
        })?;
        let literal = |key: &InstanceKey| match key {
            InstanceKey::None => None,
            InstanceKey::Index(index) => Some(Expr::literal(*index, span)),
            InstanceKey::Name(name) => Some(Expr::literal(&**name, span)),
        };
        let keys = to.block.module.steps().iter().map(|step| &step.key).chain([&to.key]);
        let import = Import {
            to: Selector {
                module: to.block.module.without_keys(),
                resource: Some(to.block.resource.clone()),
                key: InstanceKey::None,
            },
            keys: keys.map(literal).collect(),
            id: Expr::literal(id, span),
            repetition: Repetition::Once,
            references: Vec::new(),
            span,
        };
        // Nothing calls the root module, so nothing shares it.
        if let Some(root) = self.modules.first_mut().and_then(|it| Rc::get_mut(&mut it.module)) {
            root.imports = vec![import];
        }
        Ok(())
    }
}

impl Decoder<'_> {
    pub(super) fn moved(&mut self, block: Block) {
        let span = block.header();
        let mut reader = Reader::new(block, self.problems);
        let (from, to) = (self.selector(&mut reader, "from"), self.selector(&mut reader, "to"));
        reader.finish();
        let Some((from, to)) = from.zip(to) else { return };
        let main_name = |resource: &Resource| {
            let served = self.providers.serving(resource).ok();
            let alias_of = served.and_then(|(_, schema)| schema.alias_of.clone());
            alias_of.unwrap_or_else(|| resource.type_name.to_string())
        };
        let kind = |end: &Selector| end.resource.as_ref().map(|r| (r.mode, main_name(r)));
        if kind(&from) == kind(&to) {
            self.module.moves.push(Move { from, to, span });
        } else {
            let detail = "`from` and `to` must both be modules, or both be resources of one type.";
            self.problems.push(Diagnostic::error("invalid `moved` block").detail(detail).at(span));
        }
    }

    pub(super) fn removed(&mut self, block: Block) {
        let span = block.header();
        let mut reader = Reader::new(block, self.problems);
        let from = self.selector(&mut reader, "from");
        let destroy = reader.block("lifecycle").and_then(|mut lifecycle| {
            let destroy = lifecycle.flag("destroy");
            lifecycle.finish();
            destroy
        });
        let (provisioners, _) = self.provisioners(&mut reader, Owner::Removal);
        reader.finish();
        let Some(from) = from else { return };
        let is_data = from.resource.as_ref().is_some_and(|resource| resource.mode == Mode::Data);
        if is_data || from.key != InstanceKey::None || from.module != from.module.without_keys() {
            let detail = "`from` names a whole managed resource or module, with no instance keys.";
            return self
                .problems
                .push(Diagnostic::error("invalid `removed` block").detail(detail).at(span));
        } else if destroy.is_none() {
            let warning = Diagnostic::warning("`removed` block does not say whether to destroy")
                .detail("The objects leave the state and are not deleted, as in OpenTofu.")
                .hint("add `lifecycle { destroy = false }`, or `true` to delete them");
            self.problems.push(warning.at(span));
        }
        let destroy = destroy.unwrap_or(false);
        self.module.removals.push(Removal { from, destroy, provisioners, span });
    }

    pub(super) fn import(&mut self, block: Block) {
        let span = block.header();
        let mut reader = Reader::new(block, self.problems);
        let to =
            reader.required("to", Reader::symbolic).and_then(|to| self.problems.keep(address(&to)));
        let id = reader.required("id", Reader::expression);
        let for_each = reader.expression("for_each");
        let provider = reader.symbolic("provider");
        reader.finish();
        let Some(((to, keys), id)) = to.zip(id) else { return };
        if to.resource.as_ref().is_none_or(|resource| resource.mode == Mode::Data) {
            let error = Diagnostic::error("invalid `import` block").at(span);
            return self
                .problems
                .push(error.detail("`to` names an instance of a managed resource."));
        }
        let mut references = self.references(Allowed::PLAIN, |found| found.all(&for_each));
        let repetition = for_each.map_or(Repetition::Once, Repetition::ForEach);
        references.extend(self.references(Allowed::within(&repetition), |found| {
            found.all(keys.iter().flatten().chain([&id]));
        }));
        let import = Import { to, keys, id, repetition, references, span };
        self.settle_target(&import, provider);
        self.module.imports.push(import);
    }

    /// Declares an unwritten block for an import whose configuration could be generated.
    fn settle_target(&mut self, import: &Import, provider: Option<Expr>) {
        let Some(resource) = &import.to.resource else { return };
        let written = self.resources.get(resource).filter(|_| import.to.module.is_root());
        let is_plain = matches!(import.keys[..], [None]) && !import.repetition.is_keyed();
        let served = match self.providers.serving(resource) {
            Err(unknown) if written.is_none() => {
                return self.problems.push(unknown.at(import.span));
            }
            served => served,
        };
        let Ok((serving, schema)) = served else { return };
        let (span, chosen) = (provider.as_ref().map(|it| it.span), provider);
        let provider = Some(self.provider_of(serving.name(), chosen));
        match written {
            Some(block) if span.is_some() && block.provider != provider => self.problems.push(
                Diagnostic::error("the resource has another provider")
                    .or_at(span)
                    .related(block.span, "declared here"),
            ),
            None if is_plain => {
                let block = ResourceBlock {
                    provider,
                    ty: schema.block.ty(),
                    arguments: Arguments::default(),
                    repetition: Repetition::Once,
                    lifecycle: Lifecycle::default(),
                    provisioners: Vec::new(),
                    in_check: false,
                    is_unwritten: true,
                    references: Vec::new(),
                    span: import.span,
                };
                self.resources.insert(resource.clone(), block);
            }
            _ => {}
        }
    }

    fn selector(&self, reader: &mut Reader<'_>, name: &str) -> Option<Selector> {
        let expr = reader.required(name, Reader::symbolic)?;
        let (unkeyed, keys) = self.problems.keep(address(&expr))?;
        let constant = |key: &Option<Expr>| match key {
            None => Ok(InstanceKey::None),
            Some(key) => key.as_literal().and_then(Value::as_instance_key).ok_or_else(|| {
                Diagnostic::error("invalid address")
                    .detail("A key here is a literal string or number.")
                    .at(key.span)
            }),
        };
        let keys = self.problems.keep(keys.iter().map(constant).collect::<Result<Vec<_>, _>>())?;
        Some(unkeyed.with_keys(keys))
    }
}

/// An address without its keys, and the key of each module and of the resource.
fn address(expr: &Expr) -> Result<(Selector, Vec<Option<Expr>>), Diagnostic> {
    let invalid = || {
        let hint = "write one such as TYPE.NAME, TYPE.NAME[\"key\"] or module.NAME";
        Diagnostic::error("invalid address").hint(hint).at(expr.span)
    };
    let ExprKind::Named(root, steps) = &expr.kind else { return Err(invalid()) };
    let mut parts = vec![(root.clone(), None)];
    for step in steps {
        match (step, parts.last_mut()) {
            (Step::Attribute(name), _) => parts.push((name.text.clone(), None)),
            (Step::Index(key), Some((_, slot @ None))) => *slot = Some(key.clone()),
            _ => return Err(invalid()),
        }
    }
    let (mut module, mut keys, mut rest) = (ModulePath::root(), Vec::new(), parts.as_slice());
    while let [(word, None), (name, key), more @ ..] = rest
        && &**word == "module"
    {
        module = module.child(name.clone(), InstanceKey::None);
        keys.push(key.clone());
        rest = more;
    }
    let (mode, rest) = match rest {
        [(word, None), more @ ..] if &**word == "data" => (Mode::Data, more),
        _ => (Mode::Managed, rest),
    };
    let resource = match rest {
        [] if mode == Mode::Managed => None,
        [(type_name, None), (name, key)] => {
            keys.push(key.clone());
            Some(Resource { mode, type_name: type_name.clone(), name: name.clone() })
        }
        _ => return Err(invalid()),
    };
    Ok((Selector { module, resource, key: InstanceKey::None }, keys))
}
