//! Running the binary in a folder of its own, with none of the developer's environment.

mod azurite;
mod canary;
mod charts;
mod machines;
pub(crate) mod proxy;
mod rehearsal;
pub(crate) mod relay;
pub(crate) mod servers;
mod signals;
mod tenant;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) use azurite::Azurite;
pub(crate) use canary::Watch;
pub(crate) use charts::crd;
pub(crate) use rehearsal::Rehearsal;
use serde_json::Value as Json;
pub(crate) use signals::Running;
use tempfile::TempDir;
pub(crate) use tenant::{Tenant, clusters};

pub(crate) struct Folder {
    home: TempDir,
    pub(crate) env: BTreeMap<&'static str, OsString>,
}

impl Folder {
    pub(crate) fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let env = BTreeMap::from([
            ("HOME", home.path().into()),
            ("PATH", "".into()),
            ("HULLFORM_PRICES_URL", "off".into()),
        ]);
        let folder = Self { home, env };
        fs::create_dir(folder.path("")).unwrap();
        folder
    }

    pub(crate) fn with(main: &str) -> Self {
        let folder = Self::new();
        folder.write("main.tf", main);
        folder
    }

    pub(crate) fn example(name: &str) -> Self {
        let folder = Self::new();
        folder.ok(&["new", name, "."]);
        folder
    }

    /// The folder's own name has a space and an accent, as users' do.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("mon dépôt").join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Writes a shell script that can be run.
    pub(crate) fn script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}"));
        let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        fs::set_permissions(self.path(name), mode).unwrap();
    }

    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old:?}");
        self.write(name, text.replace(old, new));
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.path(""))
            .env_clear()
            .envs(&self.env)
            .stdin(Stdio::null());
        command
    }

    pub(crate) fn hullform(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_hullform"), arguments)
    }

    /// Starts a command, and leaves it running once `cue` has shown on its stderr.
    pub(crate) fn spawn_until(&self, arguments: &[&str], cue: &str) -> Running {
        Running::start(self.hullform(arguments)).until(&[cue])
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.hullform(arguments))
    }

    pub(crate) fn ok(&self, arguments: &[&str]) -> Run {
        self.run(arguments).exits_with(0)
    }

    pub(crate) fn fails(&self, arguments: &[&str]) -> Run {
        self.run(arguments).exits_with(1)
    }

    pub(crate) fn apply(&self, arguments: &[&str]) -> Run {
        self.ok(&[&["apply", "-auto-approve"], arguments].concat())
    }

    pub(crate) fn assert_converged(&self, arguments: &[&str]) {
        let run = self.ok(&[&["plan", "-detailed-exitcode"], arguments].concat());
        run.says(&["No changes."]).never_says("Changed outside Hullform");
    }

    /// Saves a plan as `plan.out`, and lists its changes as `address: actions`.
    pub(crate) fn changes(&self, arguments: &[&str]) -> Vec<String> {
        self.ok(&[&["plan", "-out=plan.out"], arguments].concat());
        let plan = self.ok(&["show", "-json", "plan.out"]).json();
        let changes = plan["resource_changes"].as_array().unwrap().iter().map(|change| {
            let actions = change["change"]["actions"].as_array().unwrap().iter();
            let actions: Vec<_> = actions.map(|action| action.as_str().unwrap()).collect();
            format!("{}: {}", change["address"].as_str().unwrap(), actions.join(", "))
        });
        changes.filter(|change| !change.ends_with("no-op")).collect()
    }
}

pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub(crate) fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub(crate) fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.all());
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, texts: &[&str]) -> Self {
        for text in texts {
            assert!(self.all().contains(text), "no {text:?} in:\n{}", self.all());
        }
        self
    }

    #[track_caller]
    pub(crate) fn never_says(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "{text:?} in:\n{}", self.all());
        self
    }

    /// For a configuration that stores a secret, and has no passphrase.
    #[track_caller]
    pub(crate) fn warns_only_of_secrets(self) -> Self {
        let run = self.says(&["warning: secrets are stored unencrypted"]);
        assert_eq!(run.all().matches("warning").count(), 1, "{}", run.all());
        run
    }

    /// Each text is in stderr, after the one before it.
    #[track_caller]
    pub(crate) fn reports_in_order(self, texts: &[&str]) -> Self {
        texts.iter().fold(self.stderr.as_str(), |rest, text| {
            let Some((_, after)) = rest.split_once(text) else {
                panic!("{text:?} is out of order in:\n{}", self.stderr)
            };
            after
        });
        self
    }

    pub(crate) fn json(&self) -> Json {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The command lines of the running processes that have `text` in theirs.
pub(crate) fn processes_naming(text: &str) -> Vec<String> {
    let all = fs::read_dir("/proc").unwrap();
    let all = all.filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
    let all = all.map(|line| String::from_utf8_lossy(&line).replace('\0', " "));
    all.filter(|line| line.contains(text)).collect()
}

/// Whether any file at or below `path` holds `text`.
pub(crate) fn holds(path: &Path, text: &str) -> bool {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().any(|entry| holds(&entry.unwrap().path(), text));
    }
    fs::read(path).unwrap().windows(text.len()).any(|window| window == text.as_bytes())
}
