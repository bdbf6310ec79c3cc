//! Keeping secrets out of what providers and servers say.

use base64::prelude::{BASE64_STANDARD, Engine};
use hullform_model::plan::Change;
use hullform_model::provider::Part;
use hullform_model::{Diagnostic, Value};

/// Shorter text would match all over a message, and give itself away by doing so.
const SHORTEST_SECRET: usize = 4;

/// The sensitive strings that a provider was given.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let raw = values
            .into_iter()
            .flat_map(Value::secrets)
            .filter(|text| text.len() >= SHORTEST_SECRET);
        let mut forms = Vec::new();
        for text in raw {
            let escaped = hullform_model::Json::from(text.as_str()).to_string();
            forms.extend([
                escaped.trim_matches('"').to_owned(),
                BASE64_STANDARD.encode(&text),
                text,
            ]);
        }
        // The longest first, in case one secret contains another.
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        forms.retain(|form| form.len() >= SHORTEST_SECRET);
        Self(forms)
    }

    pub(crate) fn scrub(&self, text: &mut String) {
        for secret in &self.0 {
            if text.contains(secret) {
                *text = text.replace(secret, "(sensitive)");
            }
        }
    }

    /// Scrubs all that providers and reviews have said of `change`.
    pub(crate) fn scrub_change(change: &mut Change) {
        let mut texts = (change.notes.iter_mut().map(|note| &mut note.text))
            .chain(change.replace.iter_mut().map(|replacement| &mut replacement.reason))
            .chain(&mut change.reason)
            .chain(&mut change.loss)
            .peekable();
        if texts.peek().is_some() || !change.parts.is_empty() {
            let secrets = Self::of([&change.before, &change.after]);
            texts.for_each(|text| secrets.scrub(text));
            secrets.scrub_parts(&mut change.parts);
        }
    }

    pub(crate) fn scrub_parts(&self, parts: &mut [Part]) {
        for Part { name, summary, fields, .. } in parts {
            [name].into_iter().chain(summary).for_each(|text| self.scrub(text));
            for field in fields {
                self.scrub(&mut field.path);
                for value in [&mut field.before, &mut field.after] {
                    if self.shows(value) {
                        *value = value.clone().sensitive();
                    }
                }
            }
        }
    }

    fn shows(&self, value: &Value) -> bool {
        let holds = |text: &str| self.0.iter().any(|secret| text.contains(secret));
        value.as_str().is_some_and(holds)
            || value.entries().is_some_and(|entries| entries.keys().any(|key| holds(key)))
            || value.children().any(|child| self.shows(child))
    }

    pub(crate) fn scrubbed(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let report = &mut *diagnostic;
        let texts = [&mut report.summary, &mut report.detail].into_iter().chain(&mut report.hint);
        texts.for_each(|text| self.scrub(text));
        diagnostic
    }
}
