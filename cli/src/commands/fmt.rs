//! `hullform fmt`. Its output and exit codes are Terraform's.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use hullform_lang::{Sources, format};
use hullform_model::{Diagnostic, Diagnostics};
use similar::TextDiff;

use super::Outcome;
use crate::args::FmtArgs;
use crate::terminal::{Terminal, print, print_exactly, read_stdin};

const FAILED: u8 = 2;
const NOT_FORMATTED: u8 = 3;
const ENDINGS: [&str; 5] = [".tf", ".tfvars", ".tofu", ".tftest.hcl", ".tofutest.hcl"];

pub(super) fn run(args: &FmtArgs, terminal: &Terminal) -> ExitCode {
    let mut problems = Diagnostics::new();
    let mut sources = Sources::default();
    let mut any_changes = false;
    for target in &args.targets {
        for input in inputs(target, args.recursive, &mut problems) {
            any_changes |= problems.keep(format_one(&input, args, &mut sources)) == Some(true);
        }
    }
    terminal.use_sources(&sources);
    terminal.diagnose(&problems);
    match (problems.has_errors(), args.check && any_changes) {
        (true, _) => FAILED.into(),
        (false, true) => NOT_FORMATTED.into(),
        (false, false) => ExitCode::SUCCESS,
    }
}

enum Input {
    Stdin,
    File(PathBuf),
}

fn inputs(target: &Path, recursive: bool, problems: &mut Diagnostics) -> Vec<Input> {
    if target == "-" {
        return vec![Input::Stdin];
    }
    let name = target.to_string_lossy();
    match fs::metadata(target) {
        Ok(found) if found.is_dir() => return inputs_in(target, recursive, None, problems),
        Ok(_) if is_native(&name) || name.ends_with(".hcl") => {
            return vec![Input::File(target.to_owned())];
        }
        Ok(_) => problems.push(
            Diagnostic::error(format!("cannot format {name}"))
                .detail("Only .tf, .tfvars, .tofu and .hcl files have a canonical layout."),
        ),
        Err(error) => problems.push(failure("read", target, &error)),
    }
    Vec::new()
}

/// Hidden files are left out, and links to folders are not followed.
fn inputs_in(
    folder: &Path,
    recursive: bool,
    is_in_hcl: Option<bool>,
    problems: &mut Diagnostics,
) -> Vec<Input> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = problems.keep(entries.map_err(|error| failure("read", folder, &error)));
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry);
    let mut entries: Vec<_> = entries.into_iter().flatten().map(named).collect();
    entries.retain(|(name, _)| !name.starts_with('.'));
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    // Unless the configuration itself is in `.hcl` files, they belong to some other tool.
    let has = |ending| entries.iter().any(|(name, _)| name.ends_with(ending));
    let has_tf = has(".tf") || has(".tf.json");
    let is_in_hcl = is_in_hcl.unwrap_or(has(".hcl") && !has_tf);
    let reads_hcl = is_in_hcl && !has_tf;
    let mut found = Vec::new();
    for (name, entry) in entries {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if recursive {
                found.extend(inputs_in(&entry.path(), recursive, Some(is_in_hcl), problems));
            }
        } else if is_native(&name) || reads_hcl && name.ends_with(".hcl") {
            found.push(Input::File(entry.path()));
        }
    }
    found
}

fn is_native(name: &str) -> bool {
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether formatting changes it.
fn format_one(input: &Input, args: &FmtArgs, sources: &mut Sources) -> Outcome<bool> {
    let (path, is_file) = match input {
        Input::Stdin => (Path::new("<stdin>"), false),
        Input::File(path) => (path.strip_prefix(".").unwrap_or(path), true),
    };
    let name = path.to_string_lossy();
    let written = if is_file { fs::read(path) } else { read_stdin() };
    let written = written.map_err(|error| failure("read", path, &error))?;
    let formatted = format::file(sources, &name, &written)?;
    let (lists, writes) = (args.list && is_file, args.write && is_file);
    let changes = written != formatted.as_bytes();
    if changes && writes && !args.check {
        fs::write(path, &formatted).map_err(|error| failure("write", path, &error))?;
    }
    if changes && lists {
        print(&format!("{name}\n"))?;
    }
    if changes && args.diff {
        let written = String::from_utf8_lossy(&written);
        let diff = TextDiff::from_lines(written.as_ref(), formatted.as_str());
        let (old, new) = (format!("old/{name}"), format!("new/{name}"));
        print(&diff.unified_diff().header(&old, &new).to_string())?;
    }
    if !(lists || writes || args.diff || args.check) {
        print_exactly(&formatted)?;
    }
    Ok(changes)
}

fn failure(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} {}", path.display())).caused_by(error)
}
