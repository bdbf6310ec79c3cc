//! Keeping secrets out of what providers and servers say.

use base64::prelude::{BASE64_STANDARD, Engine};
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

    pub(crate) fn scrubbed(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let report = &mut *diagnostic;
        let texts = [&mut report.summary, &mut report.detail].into_iter().chain(&mut report.hint);
        texts.for_each(|text| self.scrub(text));
        diagnostic
    }
}
