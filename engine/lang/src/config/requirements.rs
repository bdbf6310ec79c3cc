//! `required_version` and `required_providers`.
//!
//! Their constraints are about other programs, so none is enforced. They do say which generation of
//! a provider's arguments the files were written for.

use std::ops::RangeInclusive;

use hullform_model::{Diagnostic, Span, Value};

use super::module::Decoder;
use super::reader::Reader;
use crate::syntax::{Attribute, Expr, ExprKind};

impl Decoder<'_> {
    pub(super) fn requirements(&mut self, settings: &mut Reader<'_>) {
        if let Some(written) = settings.text("required_version") {
            self.problems.keep(majors(&written.text, written.span));
        }
        for block in settings.blocks("required_providers", &[]) {
            let mut required = settings.nested(block);
            required.other_verbatim().into_iter().for_each(|it| self.required_provider(it));
            required.finish();
        }
    }

    fn required_provider(&mut self, Attribute { name, expr, .. }: Attribute) {
        fn text(expr: &Expr) -> Option<&str> {
            expr.as_literal().and_then(Value::as_str)
        }
        let entry = |wanted: &str| match &expr.kind {
            ExprKind::Object(entries) => {
                entries.iter().find(|(key, _)| text(key) == Some(wanted)).map(|(_, value)| value)
            }
            // Before Terraform 0.13, there was only the constraint.
            _ => Some(&expr).filter(|_| wanted == "version"),
        };
        let source = entry("source").and_then(text).unwrap_or(&name.text).to_lowercase();
        let own_name = source.rsplit('/').next().unwrap_or_default();
        self.local_names.insert(name.text.clone(), own_name.into());

        let Some((written, span)) = entry("version").and_then(|it| Some((text(it)?, it.span)))
        else {
            return;
        };
        let followed = self.providers.named(own_name).ok().and_then(|it| it.follows());
        if let Some((allowed, major)) = self.problems.keep(majors(written, span)).zip(followed)
            && !allowed.contains(&major)
        {
            let warning = Diagnostic::warning(format!("written for another version of {own_name}"))
                .detail(format!("Hullform has the arguments and defaults of version {major}."))
                .hint(format!("check the plan, and then allow version {major} here"));
            self.problems.push(warning.at(span));
        }
    }
}

/// The major versions that a constraint such as `>= 3.1, < 5` leaves open.
fn majors(constraint: &str, span: Span) -> Result<RangeInclusive<u64>, Diagnostic> {
    let mut clauses = constraint.split(',').map(str::trim).filter(|clause| !clause.is_empty());
    let allowed = clauses.try_fold(0..=u64::MAX, |so_far, clause| {
        let (least, most) = bounds(clause)?;
        Some(least.max(*so_far.start())..=most.min(*so_far.end()))
    });
    allowed.ok_or_else(|| {
        let error = Diagnostic::error("invalid version constraint").at(span);
        error.hint("write it like \">= 1.5, < 2\" or \"~> 4.0\"")
    })
}

fn bounds(clause: &str) -> Option<(u64, u64)> {
    let version = clause.trim_start_matches(['<', '>', '=', '!', '~']);
    let operator = clause.strip_suffix(version)?;
    let release = version.trim().trim_start_matches('v').split(['-', '+']).next()?;
    let numbers: Vec<u64> = release.split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let (&major, rest) = numbers.split_first()?;
    Some(match operator {
        "" | "=" | "~>" => (major, major),
        ">" | ">=" => (major, u64::MAX),
        "<" if rest.iter().all(|number| *number == 0) => (0, major.saturating_sub(1)),
        "<" | "<=" => (0, major),
        "!=" => (0, u64::MAX),
        _ => return None,
    })
}
