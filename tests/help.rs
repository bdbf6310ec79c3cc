//! What the program says of itself, and how it treats the terminal.

use std::collections::BTreeSet;
use std::process::Stdio;

use crate::support::{Folder, Run};

/// The words and the help of the command that `words` name, and of each one below it.
fn helps(folder: &Folder, words: &[&str]) -> Vec<(String, String)> {
    let help = folder.ok(&[words, &["-help"]].concat()).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = names.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help");
    let mut all: Vec<_> =
        names.flat_map(|name| helps(folder, &[words, &[name]].concat())).collect();
    all.push((words.join(" "), help));
    all
}

/// It is run in a folder that does not exist, which fails only once the arguments are accepted.
#[track_caller]
pub(crate) fn assert_parses(folder: &Folder, line: &str) {
    let words = shlex::split(line).unwrap_or_else(|| panic!("no shell could read: {line}"));
    let words = words.iter().map(String::as_str).take_while(|it| !matches!(*it, ">" | "|" | "2>"));
    let words = words.skip(1).filter(|word| !word.starts_with("-chdir="));
    let run = folder.run(&["-chdir=nowhere"].into_iter().chain(words).collect::<Vec<_>>());
    let is_help = line.ends_with("-help") && run.code == Some(0);
    assert!(is_help || run.stderr.contains("cannot change to nowhere"), "{line}\n{}", run.all());
}

#[test]
fn every_command_has_an_example_and_a_place_in_the_manual_page() {
    let folder = Folder::new();
    let (helps, page) = (helps(&folder, &[]), folder.ok(&["man"]).stdout);
    let names: BTreeSet<_> = helps.iter().map(|(name, _)| name.as_str()).collect();
    assert!(names.is_superset(&["", "plan", "state mv", "sandbox up"].into()), "{names:?}");
    for (name, help) in &helps {
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("{help}"));
        for example in examples.lines() {
            assert!(example.starts_with(&format!("  hullform {name}")), "{name}: {example}");
            assert_parses(&folder, example);
            assert!(page.contains(&example.replace('-', "\\-")), "{example}");
        }
    }
}

#[test]
fn the_help_of_new_names_every_example() {
    let folder = Folder::new();
    let (help, refusal) = (folder.ok(&["new", "-help"]).stdout, folder.fails(&["new", "?", "a"]));
    let (_, names) = refusal.stderr.split_once("the examples are: ").unwrap();
    assert!(names.trim().split(", ").all(|name| help.contains(name)), "{names}\n{help}");
}

#[test]
fn bash_completes_commands_and_flags() {
    let folder = Folder::new();
    folder.write("completions", folder.ok(&["completions", "bash"]).stdout);
    let script = r#". ./completions
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _hullform hullform "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"; }
        try hullform doc; try hullform plan --off"#;
    let run = Run::of(folder.command("/bin/bash", &["-c", script])).exits_with(0);
    assert_eq!(run.stdout, "doctor\n--offline\n");
    for shell in ["zsh", "fish", "powershell"] {
        folder.ok(&["completions", shell]).says(&["auto-approve"]);
    }
}

#[test]
fn the_version_is_the_same_however_it_is_asked_for() {
    let (folder, version) = (Folder::new(), env!("CARGO_PKG_VERSION"));
    for word in ["version", "-version", "--version"] {
        assert!(folder.ok(&[word]).stdout.starts_with(&format!("hullform {version}\n")));
    }
    assert_eq!(folder.ok(&["version", "-json"]).json()["version"], version);
}

#[test]
fn no_color_takes_every_colour_away() {
    let mut folder = Folder::with(r#"resource "terraform_data" "a" {}"#);
    folder.env.insert("CLICOLOR_FORCE", "1".into());
    let lines: [&[&str]; 5] =
        [&["plan"], &["doctor"], &["show", "missing"], &["-help"], &["-what"]];
    for line in lines {
        assert!(folder.run(line).all().contains('\x1b'), "{line:?}");
    }
    folder.ok(&["plan", "-no-color"]).never_says("\x1b");
    folder.env.insert("NO_COLOR", "1".into());
    for line in lines {
        folder.run(line).never_says("\x1b");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_stops_no_apply() {
    let folder = Folder::with("resource \"terraform_data\" \"a\" {}\noutput \"a\" { value=1 }\n");
    let lines = "-help,version,man,completions bash,fmt -diff,validate,graph,plan -json,doctor,\
                 apply -auto-approve,show,show -json,output,state list,state pull,drift";
    for line in lines.split(',') {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.hullform(&line.split(' ').collect::<Vec<_>>());
        command.stdout(Stdio::from(writer.try_clone().unwrap())).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(0), "{line}");
    }
    folder.assert_converged(&[]);
}
