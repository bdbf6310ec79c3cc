//! The manual's commands and links. `scripts/test-full manual` runs the guides that need a platform.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::help::assert_parses;
use crate::support::{Folder, Run};

const DIGEST: &str = "sha256:…";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[derive(Default)]
struct Page {
    /// Each with whether it needs what only a real user has.
    scripts: Vec<(String, bool)>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (source, mut page) = (fs::read_to_string(path).unwrap(), Self::default());
        let (mut text, mut language) = (String::new(), String::new());
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. }) => page.links.push(dest_url.to_string()),
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    (text, language) = (String::new(), info.to_string());
                }
                Event::Text(more) | Event::Code(more) => text.push_str(&more),
                Event::End(TagEnd::Heading(_)) => {
                    text.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                    page.anchors.push(text.to_lowercase().replace(' ', "-"));
                }
                Event::End(TagEnd::CodeBlock) if language.starts_with("sh") => {
                    page.scripts.push((text.clone(), language == "sh real"));
                }
                _ => {}
            }
        }
        page
    }
}

fn pages() -> Vec<PathBuf> {
    let tops = ["README.md", "docs", "examples", "schemas"].map(|top| repository().join(top));
    let all = tops.iter().flat_map(walkdir::WalkDir::new).map(|it| it.unwrap().into_path());
    all.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in Page::read(&page).links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let to = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || Page::read(&to).anchors.iter().any(|it| it == anchor);
            if !to.exists() || !anchor.is_empty() && !has_anchor() {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

/// What follows each `hullform` that the shell would start. The one that xargs starts is not whole.
fn commands_in(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split(['|', '&']).filter(|part| !part.contains("xargs"));
    parts.filter_map(|part| match part.split_once("$(hullform ") {
        Some((before, _)) => part[before.len() + 2..].split(')').next(),
        None => format!(" {part}").find(" hullform ").map(|at| part[at..].trim_end()),
    })
}

#[test]
fn every_command_is_accepted_and_every_script_exists() {
    let (folder, mut commands) = (Folder::new(), 0);
    for (script, _) in pages().iter().flat_map(|page| Page::read(page).scripts) {
        let script = script.replace("\\\n", "").replace(DIGEST, &format!("sha256:{:064}", 0));
        for line in script.lines().filter_map(|line| line.split(" # ").next()) {
            for command in commands_in(line) {
                assert_parses(&folder, command);
                commands += 1;
            }
            for script in line.split(' ').filter(|word| word.starts_with("scripts/")) {
                assert!(repository().join(script).exists(), "{line}");
            }
        }
    }
    assert!(commands > 50, "only {commands} commands were found");
}

/// Runs the page's blocks in `folder`. Each apply is of the plan that `plan.out` has.
#[track_caller]
fn follow(page: &str, mut folder: Folder) -> Folder {
    let bin = Path::new(env!("CARGO_BIN_EXE_hullform")).parent().unwrap();
    folder.env.insert("PATH", format!("{}:/usr/bin:/bin", bin.display()).into());
    let scripts = Page::read(&repository().join("docs").join(page)).scripts;
    let script: String =
        scripts.into_iter().filter(|(_, is_real)| !is_real).map(|it| it.0).collect();
    let script = script.replace(DIGEST, "$(hullform show -digest plan.out)");
    assert!(script.contains("hullform "), "{page} has no commands");
    Run::of(folder.command("/bin/sh", &["-exc", &script])).exits_with(0);
    folder
}

#[test]
fn the_pages_that_need_no_platform_can_be_followed() {
    let main = r#"resource "terraform_data" "a" {}"#;
    follow("installation.md", Folder::new());
    follow("troubleshooting.md", Folder::with(main));
    follow("review.md", Folder::with(main)).assert_converged(&[]);

    let mut folder = Folder::with(&format!("{main}\nvariable \"token\" {{ ephemeral = true }}"));
    folder.env.extend([("READER", "first".into()), ("DEPLOYER", "second".into())]);
    follow("secrets.md", folder).assert_converged(&["-var=token=third"]);

    let mut folder = Folder::with(main);
    folder.env.insert("HULLFORM_PASSPHRASE", "old".into());
    folder.apply(&[]);
    folder.env.remove("HULLFORM_PASSPHRASE");
    follow("state.md", folder).assert_converged(&[]);
}
