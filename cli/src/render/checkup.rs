//! What `doctor` prints.

use hullform_lang::Sources;
use hullform_model::Diagnostics;

use super::{ADDED, CHANGED, REMOVED, paint, printable};

/// What is well, or what is not.
pub(crate) type Finding = Result<String, Diagnostics>;

/// A line for the finding, and below it the details and hints of its problems.
pub(crate) fn line(subject: &str, finding: &Finding, sources: &Sources) -> String {
    let (verdict, mut lines) = match finding {
        Ok(text) => (paint(ADDED, "ok     "), vec![text.clone()]),
        Err(problems) => {
            let lines = problems.iter().flat_map(|problem| {
                let hint = problem.hint.iter().map(|hint| format!("To mend it: {hint}"));
                [problem.summary.clone(), problem.detail.clone()].into_iter().chain(hint)
            });
            let verdict = match problems.has_errors() {
                true => paint(REMOVED, "failed "),
                false => paint(CHANGED, "warning"),
            };
            (verdict, lines.filter(|line| !line.is_empty()).collect())
        }
    };
    for line in &mut lines {
        sources.secrets.scrub(line);
        *line = printable(line);
    }
    format!("{verdict}  {subject}: {}\n", lines.join("\n         "))
}
