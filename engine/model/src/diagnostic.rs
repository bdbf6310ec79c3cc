//! Errors and warnings for people.

use std::error::Error;
use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::Path;

/// A range of bytes in one source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file's position among the loaded sources.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `other`.
    #[must_use]
    pub fn to(self, other: Self) -> Self {
        Self { end: other.end, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

/// One problem. It is boxed, so that a `Result` that may hold one stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Report>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub severity: Severity,
    /// A short headline, in lower case and with no full stop.
    pub summary: String,
    /// The specifics. May be empty.
    pub detail: String,
    /// What to do next.
    pub hint: Option<String>,
    pub span: Option<Span>,
    /// Other places that take part, each with a few words.
    pub related: Vec<(Span, String)>,
    /// The argument at fault. A provider sets this, and the engine finds the span.
    pub path: Option<Path>,
    /// The address that was being worked on.
    pub subject: Option<String>,
    /// The name by which a user can waive the check that found it.
    pub rule: Option<&'static str>,
}

impl Diagnostic {
    pub fn error(summary: impl Into<String>) -> Self {
        Self::new(Severity::Error, summary.into())
    }

    pub fn warning(summary: impl Into<String>) -> Self {
        Self::new(Severity::Warning, summary.into())
    }

    fn new(severity: Severity, summary: String) -> Self {
        Self(Box::new(Report {
            severity,
            summary,
            detail: String::new(),
            hint: None,
            span: None,
            related: Vec::new(),
            path: None,
            subject: None,
            rule: None,
        }))
    }

    #[must_use]
    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.0.detail = detail.into();
        self
    }

    /// Uses an error and each of its causes as the detail.
    #[must_use]
    pub fn caused_by(self, error: &dyn Error) -> Self {
        self.detail(error_chain(error))
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Hints at the candidate nearest to `written`, if one is near enough.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(
        self,
        written: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Self {
        match nearest(written, candidates) {
            Some(name) => self.hint(format!("did you mean `{}`?", name.as_ref())),
            None => self,
        }
    }

    #[must_use]
    pub fn at(mut self, span: Span) -> Self {
        self.0.span = Some(span);
        self
    }

    /// Sets the span, unless a more exact one is already there.
    #[must_use]
    pub fn or_at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.0.span = self.0.span.or(span.into());
        self
    }

    #[must_use]
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.0.related.push((span, label.into()));
        self
    }

    #[must_use]
    pub fn path(mut self, path: Path) -> Self {
        self.0.path = Some(path);
        self
    }

    #[must_use]
    pub fn rule(mut self, name: &'static str) -> Self {
        self.0.rule = Some(name);
        self
    }

    /// Blames a top-level argument.
    #[must_use]
    pub fn argument(self, name: &str) -> Self {
        self.path(Path::attribute(name))
    }

    #[must_use]
    pub fn about(mut self, subject: impl ToString) -> Self {
        self.0.subject.get_or_insert_with(|| subject.to_string());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Deref for Diagnostic {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Report {
        &mut self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, ": {}", self.detail) }
    }
}

impl Error for Diagnostic {}

/// Every problem found in one go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// Keeps the problems of a failed result, so that the caller can go on and find more.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Self>>) -> Option<T> {
        result.map_err(|problems| self.extend(problems.into())).ok()
    }

    /// `value`, unless an error was found. Warnings are dropped with the success.
    pub fn into_result<T>(self, value: T) -> Result<T, Self> {
        if self.has_errors() { Err(self) } else { Ok(value) }
    }

    /// Orders by place, and reports once a mistake that every instance of a block repeats.
    #[must_use]
    pub fn sorted(mut self) -> Self {
        fn key(d: &Diagnostic) -> (Severity, Option<Span>, &str, &str) {
            (d.severity, d.span, &d.summary, &d.detail)
        }
        self.0.sort_by(|a, b| key(a).cmp(&key(b)).then_with(|| a.subject.cmp(&b.subject)));
        self.0.dedup_by(|a, b| key(a) == key(b) && (a.span.is_some() || a.subject == b.subject));
        self
    }

    #[must_use]
    pub fn into_warnings(self) -> Self {
        self.map(|mut diagnostic| {
            diagnostic.severity = Severity::Warning;
            diagnostic
        })
    }

    #[must_use]
    pub fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        self.0.into_iter().map(change).collect()
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, more: I) {
        self.0.extend(more);
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(all: I) -> Self {
        Self(all.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// An error and its causes on one line, without the causes that a message already repeats.
pub fn error_chain(error: &dyn Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| (*cause).source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}

/// The candidate that `written` is most likely a slip for.
pub fn nearest<S: AsRef<str>>(written: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let written = written.to_lowercase();
    let tolerated = (written.chars().count() / 3).max(1);
    let distance = |name: &S| strsim::osa_distance(&written, &name.as_ref().to_lowercase());
    candidates
        .into_iter()
        .map(|name| (distance(&name), name))
        .filter(|(distance, _)| *distance <= tolerated)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, name)| name)
}
