//! `hullform version`, `completions` and `man`: what the program says of itself.

use std::env::consts::{ARCH, OS};
use std::io;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use hullform_model::Diagnostic;
use serde_json::json;

use crate::args::Cli;
use crate::terminal::print_exactly;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn version(as_json: bool) -> Result<(), Diagnostic> {
    let platform = format!("{OS}_{ARCH}");
    print_exactly(&match as_json {
        true => format!("{:#}\n", json!({"version": VERSION, "platform": platform})),
        false => format!("hullform {VERSION}\non {platform}\n"),
    })
}

pub(super) fn completions(shell: Shell) -> Result<(), Diagnostic> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::described(), "hullform", &mut script);
    print_exactly(&String::from_utf8_lossy(&script))
}

/// One page, with a subsection for each command.
pub(super) fn man() -> Result<(), Diagnostic> {
    let root = Cli::described();
    let page = || {
        let (man, mut page) = (Man::new(root.clone()), Vec::new());
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        man.render_synopsis_section(&mut page)?;
        man.render_options_section(&mut page)?;
        let head = String::from_utf8_lossy(&page);
        let commands = subsections(&root, "hullform")?;
        io::Result::Ok(format!("{head}{}.SH COMMANDS\n{commands}", examples(&root)))
    };
    print_exactly(&page().map_err(|error| Diagnostic::error("no manual").caused_by(&error))?)
}

fn subsections(parent: &Command, words: &str) -> io::Result<String> {
    let mut page = String::new();
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let words = format!("{words} {}", command.get_name());
        let man = Man::new(command.clone().disable_help_flag(true));
        let mut sections = Vec::new();
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        let sections = String::from_utf8_lossy(&sections);
        page += &format!(".SS \"{words}\"\n");
        page.extend(sections.split_inclusive('\n').filter(|line| !line.starts_with(".SH")));
        page += &(examples(command) + &subsections(command, &words)?);
    }
    Ok(page)
}

fn examples(command: &Command) -> String {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    format!(".PP\n.nf\n{}\n.fi\n", text.replace('-', "\\-"))
}
