//! `x-kubernetes-validations`: which rules run on what, and what a failure means.

use std::sync::OnceLock;

use hullform_model::Json;

use crate::cel::{Expression, Stop, Term};
use crate::history::History;
use crate::node::{Data, Node};
use crate::schema::Schema;
use crate::verdict::{Fault, Findings, Gap, Place};

pub(crate) struct Rule {
    source: String,
    message: Option<String>,
    message_source: Option<String>,
    field_path: String,
    optional_old_self: bool,
    compiled: OnceLock<Option<Expression>>,
    compiled_message: OnceLock<Option<Expression>>,
}

pub(crate) fn check(
    node: &Node,
    schema: &Schema,
    history: History,
    at: &Place,
    found: &mut Findings,
) {
    if matches!(node.data, Data::Null | Data::Unknown { .. }) {
        return;
    }
    if !schema.rules.is_empty() {
        let subject = Subject {
            new: Term::of(node, Some(schema)),
            old: history.old.map(|old| Term::of(old, Some(schema))),
            excused: history.excused,
            sensitive: node.has_sensitive(),
        };
        schema.rules.iter().for_each(|rule| rule.check(&subject, at, found));
    }
    for (name, field) in node.fields() {
        let Some(inner) = schema.field(name) else { continue };
        check(
            field,
            inner,
            history.field(name, field, inner),
            &at.field(node, schema, name),
            found,
        );
    }
    let Some(inner) = &schema.items else { return };
    for (index, item) in node.items().iter().enumerate() {
        check(item, inner, history.item(schema, item, inner), &at.item(index), found);
    }
}

struct Subject {
    new: Term,
    old: Option<Term>,
    excused: bool,
    sensitive: bool,
}

impl Rule {
    pub(crate) fn parse(json: &Json) -> Option<Self> {
        let text = |name: &str| {
            json[name].as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
        };
        Some(Self {
            source: text("rule")?,
            message: text("message"),
            message_source: text("messageExpression"),
            field_path: text("fieldPath").unwrap_or_default(),
            optional_old_self: json["optionalOldSelf"] == true,
            compiled: OnceLock::new(),
            compiled_message: OnceLock::new(),
        })
    }

    fn check(&self, subject: &Subject, at: &Place, found: &mut Findings) {
        let Some(rule) = self.compiled.get_or_init(|| Expression::compile(&self.source)) else {
            return found.skip(at, Gap::UnsupportedRule);
        };
        let old = match &subject.old {
            old if self.optional_old_self => Some(Term::optional(old.clone())),
            None if rule.reads_old_self() => return,
            old => old.clone(),
        };
        let fault = || match subject.old {
            Some(_) if rule.reads_old_self() => self.transition_fault(rule),
            _ => Fault::Invalid,
        };
        match rule.evaluate(&subject.new, old.as_ref()).and_then(|term| term.as_bool()) {
            Ok(true) => {}
            Ok(false) if subject.excused && !rule.reads_old_self() => {}
            Ok(false) => {
                found.add(&self.place(at), fault(), self.explain(subject, old.as_ref()), None)
            }
            Err(Stop::Unknown) => found.skip(at, Gap::RuleReadsUnknown),
            Err(Stop::Unsupported) => found.skip(at, Gap::UnsupportedRule),
            Err(Stop::Failed(reason)) => {
                let reason = if subject.sensitive { "cannot be evaluated" } else { &reason };
                found.add(at, fault(), format!("{} ({reason})", self.plain_message()), None);
            }
        }
    }

    fn transition_fault(&self, rule: &Expression) -> Fault {
        let message = self.message.as_deref().unwrap_or_default().to_lowercase();
        let forbids = |verb| {
            ["cannot", "can not", "can't", "may not", "must not"]
                .iter()
                .any(|modal| message.contains(&format!("{modal} be {verb}")))
        };
        let says_so = message.contains("immutable")
            || ["changed", "modified", "added", "removed", "unset"].into_iter().any(forbids);
        if says_so || rule.demands_no_change() { Fault::Immutable } else { Fault::Transition }
    }

    fn explain(&self, subject: &Subject, old: Option<&Term>) -> String {
        let computed = || {
            // A computed message may quote any part of the value.
            let source = self.message_source.as_ref().filter(|_| !subject.sensitive)?;
            let expression = self.compiled_message.get_or_init(|| Expression::compile(source));
            let term = expression.as_ref()?.evaluate(&subject.new, old).ok()?;
            Some(one_line(term.as_str().ok()?)).filter(|text| !text.is_empty())
        };
        computed().unwrap_or_else(|| self.plain_message())
    }

    fn plain_message(&self) -> String {
        self.message
            .as_deref()
            .map_or_else(|| format!("must satisfy {}", one_line(&self.source)), one_line)
    }

    /// Follows `fieldPath`, whose steps are `.name` and `['name']`.
    fn place(&self, start: &Place) -> Place {
        let (mut place, mut rest) = (start.clone(), self.field_path.as_str());
        loop {
            let step = match rest.strip_prefix('.') {
                Some(tail) => Some(tail.split_at(tail.find(['.', '[']).unwrap_or(tail.len()))),
                None => rest.strip_prefix("['").and_then(|tail| tail.split_once("']")),
            };
            let Some((name, tail)) = step else { return place };
            (place, rest) = (place.named(name), tail);
        }
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
