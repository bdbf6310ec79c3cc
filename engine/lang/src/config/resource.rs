//! The `resource` and `data` blocks.

use hullform_model::schema::{self, Presence};
use hullform_model::{Diagnostic, Mode, Path, PathStep, Resource, Type, Value};

use super::module::{Allowed, Decoder, declare};
use super::provisioner::Owner;
use super::reader::Reader;
use super::{Arguments, DriftRule, Lifecycle, ProviderName, Repetition, ResourceBlock, Trigger};
use crate::reference::{Reference, Referent};
use crate::syntax::{Block, Expr, ExprKind, Step};

impl Decoder<'_> {
    pub(super) fn resource(&mut self, block: Block, mode: Mode, in_check: bool) {
        let (type_label, span) = (block.labels[0].clone(), block.header());
        let resource =
            Resource { mode, type_name: type_label.text, name: block.labels[1].text.clone() };
        let served = self.providers.serving(&resource).map_err(|error| error.at(type_label.span));
        let served = self.problems.keep(served);
        let schema = served.map(|(_, schema)| &schema.block);

        let mut reader = Reader::new(block, self.problems);
        let (repetition, mut references) = self.repetition(&mut reader);
        references.extend(self.depends_on(&mut reader));
        let chosen = reader.symbolic("provider");
        let provider = served.map(|(provider, _)| self.provider_of(provider.name(), chosen));
        let lifecycle = reader.block("lifecycle").map_or_else(Lifecycle::default, |mut reader| {
            let mut lifecycle = self.resource_conditions(&mut reader, &repetition, &mut references);
            if mode == Mode::Managed {
                self.change_rules(&mut reader, schema, &mut lifecycle);
                lifecycle.replace_triggered_by =
                    self.triggers(&mut reader, &repetition, &mut references);
                lifecycle.ignore_drift = self.drift_rules(&mut reader, schema);
                lifecycle.waive = self.waived_rules(&mut reader);
            }
            reader.refuse("enabled", "Use `count`.");
            reader.finish();
            lifecycle
        });
        let (provisioners, read) = match mode {
            Mode::Managed => {
                self.provisioners(&mut reader, Owner::Resource(&resource, &repetition))
            }
            Mode::Data => Default::default(),
        };
        references.extend(read);
        let arguments =
            schema.map_or_else(Arguments::default, |schema| Arguments::bind(reader, schema));
        references.extend(
            self.references(Allowed::within(&repetition), |r| arguments.collect_references(r)),
        );

        let ty = schema.map_or(Type::Dynamic, schema::Block::ty);
        let block = ResourceBlock {
            provider,
            ty,
            arguments,
            repetition,
            lifecycle,
            provisioners,
            in_check,
            is_unwritten: false,
            references,
            span,
        };
        self.problems.keep(declare(&mut self.resources, "resource", resource, block, |b| b.span));
    }

    pub(super) fn provider_of(&self, serving: &str, chosen: Option<Expr>) -> ProviderName {
        let chosen = chosen.and_then(|expr| Some((expr.span, self.provider_name(expr)?)));
        match chosen {
            Some((_, chosen)) if *chosen.name == *serving => return chosen,
            Some((span, _)) => self.problems.push(
                Diagnostic::error("wrong provider")
                    .detail(format!("This type belongs to `{serving}`."))
                    .at(span),
            ),
            None => {}
        }
        ProviderName::default_for(serving)
    }

    fn resource_conditions(
        &self,
        reader: &mut Reader<'_>,
        repetition: &Repetition,
        references: &mut Vec<Reference>,
    ) -> Lifecycle {
        let (preconditions, before) =
            self.conditions(reader, "precondition", Allowed::within(repetition));
        let (postconditions, after) = self.conditions(
            reader,
            "postcondition",
            Allowed { this: true, ..Allowed::within(repetition) },
        );
        references.extend(before.into_iter().chain(after));
        Lifecycle { preconditions, postconditions, ..Lifecycle::default() }
    }

    fn change_rules(
        &self,
        reader: &mut Reader<'_>,
        schema: Option<&schema::Block>,
        rules: &mut Lifecycle,
    ) {
        rules.create_before_destroy = reader.flag("create_before_destroy").unwrap_or(false);
        rules.prevent_destroy = reader.flag("prevent_destroy").unwrap_or(false);
        let ignored = reader.symbolic("ignore_changes");
        let Some(schema) = schema else { return };
        rules.ignore_changes = if is_all(ignored.as_ref()) {
            let settable =
                schema.attributes.iter().filter(|(_, a)| a.presence != Presence::Computed);
            settable
                .map(|(name, _)| name)
                .chain(schema.blocks.keys())
                .map(Path::attribute)
                .collect()
        } else {
            let paths = reader
                .list_items(ignored)
                .into_iter()
                .map(|item| ignored_path("ignore_changes", &item, schema));
            paths.filter_map(|path| self.problems.keep(path)).collect()
        };
    }

    fn drift_rules(
        &self,
        reader: &mut Reader<'_>,
        schema: Option<&schema::Block>,
    ) -> Vec<DriftRule> {
        let ignored = reader.symbolic("ignore_drift");
        let Some(schema) = schema else { return Vec::new() };
        if is_all(ignored.as_ref()) {
            return vec![DriftRule::All];
        }
        let items = reader.list_items(ignored);
        items.iter().filter_map(|item| self.problems.keep(drift_rule(item, schema))).collect()
    }

    fn waived_rules(&self, reader: &mut Reader<'_>) -> Vec<&'static str> {
        let Some((names, span)) = reader.constant("waive", &Type::list(Type::String)) else {
            return Vec::new();
        };
        let known: Vec<_> = self.providers.iter().flat_map(|provider| provider.rules()).collect();
        let rule = |name: &str| {
            known.iter().copied().find(|rule| *rule == name).ok_or_else(|| {
                let error = Diagnostic::error(format!("there is no rule `{name}`"));
                error.suggest(name, &known).at(span)
            })
        };
        let names = names.children().filter_map(Value::as_str);
        names.filter_map(|name| self.problems.keep(rule(name))).collect()
    }

    fn triggers(
        &self,
        reader: &mut Reader<'_>,
        repetition: &Repetition,
        references: &mut Vec<Reference>,
    ) -> Vec<Trigger> {
        let list = reader.symbolic("replace_triggered_by");
        let items = reader.list_items(list);
        references.extend(self.references(Allowed::within(repetition), |found| found.all(&items)));
        items.iter().filter_map(|item| self.problems.keep(trigger(item))).collect()
    }
}

fn is_all(ignored: Option<&Expr>) -> bool {
    ignored.and_then(Expr::as_keyword).is_some_and(|word| &**word == "all")
}

fn drift_rule(item: &Expr, schema: &schema::Block) -> Result<DriftRule, Diagnostic> {
    let path = written_path(item).unwrap_or_default();
    match path.0.as_slice() {
        [PathStep::Key(root), rest @ ..] if root == "inside" => match rest {
            [PathStep::Key(object), field @ ..] => {
                Ok(DriftRule::Inside { object: object.clone(), field: Path(field.to_vec()) })
            }
            _ => Err(Diagnostic::error("invalid `ignore_drift`")
                .detail("`inside` needs an object, as in inside[\"Deployment app\"].")
                .at(item.span)),
        },
        _ => ignored_path("ignore_drift", item, schema).map(DriftRule::Attribute),
    }
}

fn written_path(item: &Expr) -> Option<Path> {
    let ExprKind::Named(name, steps) = &item.kind else { return None };
    steps.iter().try_fold(Path::attribute(&**name), |path, step| {
        Some(path.then(key_of(step)?.as_literal()?.as_path_step()?))
    })
}

fn ignored_path(list: &str, item: &Expr, schema: &schema::Block) -> Result<Path, Diagnostic> {
    let invalid = Diagnostic::error(format!("invalid `{list}`")).at(item.span);
    let path = written_path(item).ok_or_else(|| {
        invalid.clone().detail("Each item names an argument, as in tags[\"owner\"].")
    })?;
    let mut ty = schema.ty();
    for step in &path.0 {
        ty = match (&ty, step) {
            (Type::Dynamic, _) => break,
            (Type::Object(attributes), PathStep::Key(name)) => {
                attributes.get(name).cloned().ok_or_else(|| {
                    invalid
                        .clone()
                        .detail(format!("There is no argument `{name}`."))
                        .suggest(name, attributes.keys())
                })?
            }
            (Type::Map(element), PathStep::Key(_)) | (Type::List(element), PathStep::Index(_)) => {
                (**element).clone()
            }
            _ => return Err(invalid.detail(format!("{path} does not lead into a {ty}."))),
        };
    }
    Ok(path)
}

fn key_of(step: &Step) -> Option<Expr> {
    match step {
        Step::Attribute(name) => Some(Expr::literal(&*name.text, name.span)),
        Step::Index(key) => Some(key.clone()),
        Step::Splat(..) => None,
    }
}

fn trigger(item: &Expr) -> Result<Trigger, Diagnostic> {
    let invalid = || {
        Diagnostic::error("invalid `replace_triggered_by`")
            .detail("Each item names a managed resource, one of its instances, or an attribute.")
            .hint("to follow any other value, put it in the `input` of a `terraform_data`")
            .at(item.span)
    };
    let ExprKind::Named(root, steps) = &item.kind else { return Err(invalid()) };
    let (reference, rest) = Reference::parse(root, steps, item.span)?;
    match reference.referent {
        Referent::Resource(resource) if resource.mode == Mode::Managed => {
            let steps = rest.iter().map(key_of).collect::<Option<_>>().ok_or_else(invalid)?;
            Ok(Trigger { resource, steps, span: item.span })
        }
        _ => Err(invalid()),
    }
}
