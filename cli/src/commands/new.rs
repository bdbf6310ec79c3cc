//! `hullform new`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hullform_model::Diagnostic;

use super::Outcome;
use crate::terminal::print;

/// Each file of `examples/`, by its path from there.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// What the examples' READMEs leave in the folder, of which most holds secrets.
const IGNORED: &str = ".hullform/\nhullform.state/\n*kubeconfig\n*.out\n";

pub(super) fn run(example: &str, dir: &Path) -> Outcome {
    let all = || FILES.iter().filter_map(|(path, text)| Some((path.split_once('/')?, text)));
    let files: Vec<_> = all().filter(|((name, _), _)| *name == example).collect();
    if files.is_empty() {
        let names: BTreeSet<&str> = all().map(|((name, _), _)| name).collect();
        let hint = format!("the examples are: {}", Vec::from_iter(names).join(", "));
        return Err(Diagnostic::error(format!("there is no example `{example}`"))
            .hint(hint)
            .into());
    } else if fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_some()) {
        let error = Diagnostic::error(format!("{} is not empty", dir.display()));
        return Err(error.hint("name a new or empty folder").into());
    }
    for (path, text) in
        files.into_iter().map(|((_, path), text)| (path, *text)).chain([(".gitignore", IGNORED)])
    {
        let path = dir.join(path);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| {
                Diagnostic::error(format!("cannot write {}", path.display())).caused_by(&error)
            })?;
    }
    Ok(print(&format!(
        "Wrote the example `{example}` to {}. Rehearse it there with `hullform apply -sandbox`.\n",
        dir.display()
    ))?)
}
