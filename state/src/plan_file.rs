//! Saved plans. One holds the configuration, the variables and secrets, so it is private.

use std::path::Path;

use hullform_model::Diagnostic;
use hullform_model::plan::Plan;

use crate::format::plan::{self as format, FORMAT};
use crate::{fs, line};

/// The first line, which the format's number follows.
const MAGIC: &str = "hullform plan ";

pub fn write(path: &Path, plan: Plan) -> Result<(), Diagnostic> {
    line::encode(&format::Plan::from(plan))
        .and_then(|body| {
            fs::replace(path, &[format!("{MAGIC}{FORMAT}\n").into_bytes(), body].concat())
        })
        .map_err(|error| {
            Diagnostic::error(format!("cannot write {}", path.display())).caused_by(&error)
        })
}

pub fn read(path: &Path) -> Result<Plan, Diagnostic> {
    let unreadable = Diagnostic::error(format!("cannot read the plan {}", path.display()));
    let bytes = std::fs::read(path).map_err(|error| unreadable.clone().caused_by(&error))?;
    let (first, body) =
        bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').map_or(0, |at| at + 1));
    let format = str::from_utf8(first)
        .ok()
        .and_then(|first| first.strip_prefix(MAGIC)?.trim().parse::<u32>().ok());
    let damaged =
        |why: &str| unreadable.clone().detail(format!("It is damaged: {why}.")).hint("plan again");
    match format {
        None => Err(unreadable
            .detail("It is not a Hullform plan.")
            .hint("`hullform plan -out=FILE` writes one")),
        Some(FORMAT) => {
            let plan = line::decode::<format::Plan>(body).map_err(damaged)?.into();
            is_well_formed(&plan)
                .then_some(plan)
                .ok_or_else(|| damaged("its steps do not fit together"))
        }
        Some(other) => Err(unreadable
            .detail(format!("It has format {other}, and this Hullform reads format {FORMAT}."))
            .hint("use the Hullform that wrote it, or plan again")),
    }
}

fn is_well_formed(plan: &Plan) -> bool {
    plan.steps.iter().enumerate().all(|(position, step)| {
        step.after.iter().all(|earlier| *earlier < position)
            && step.work.as_ref().is_none_or(|work| work.change < plan.changes.len())
    })
}
