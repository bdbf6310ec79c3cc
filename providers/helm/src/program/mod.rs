//! Running helm.
//!
//! Values go in through standard input and credentials through a private file, since anyone on
//! the machine can read a command line. Flags are one word each and names follow `--`, so nothing
//! that a user writes can become a flag.

mod files;
mod minder;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use hullform_kubernetes::text::credentials_in;
use hullform_model::Diagnostic;
use hullform_model::host::Host;
use hullform_net::trace::Exchange;
use semver::Version;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::OnceCell;

pub(crate) use self::files::{Scratch, write_private};
use crate::chart::parse_version;

const OLDEST: Version = Version::new(3, 12, 0);
const INSTALL_HINT: &str = "install Helm 3.12 or later, or Helm 4, and put it on the PATH";

pub(crate) struct Program {
    host: Host,
    /// What to look for on the `PATH`, if none is chosen.
    name: String,
    chosen: Option<PathBuf>,
    version: OnceCell<Version>,
}

/// `helm`, and the `helm3` and `helm4` that serve a release which demands another major version.
pub(crate) struct Programs {
    pub(crate) usual: Program,
    others: [Program; 2],
}

impl Programs {
    pub(crate) fn new(host: &Host, chosen: Option<PathBuf>) -> Self {
        let other = |name: &str| Program { name: name.into(), ..Program::new(host.clone(), None) };
        Self { usual: Program::new(host.clone(), chosen), others: ["helm3", "helm4"].map(other) }
    }

    pub(crate) async fn of_major(&self, demanded: Option<u64>) -> Result<&Program, Diagnostic> {
        let Some(major) = demanded else { return Ok(&self.usual) };
        for program in [&self.usual].into_iter().chain(&self.others) {
            if program.version().await.is_ok_and(|version| version.major == major) {
                return Ok(program);
            }
        }
        let usual = self.usual.version().await?;
        Err(Diagnostic::error("wrong helm version")
            .detail(format!("The release demands Helm {major}, and `helm` is {usual}."))
            .hint(format!("put Helm {major} on the PATH, as `helm` or `helm{major}`"))
            .argument("helm_major_version"))
    }
}

/// One run of helm.
pub(crate) struct Invocation<'a> {
    pub(crate) command: &'a str,
    pub(crate) flags: Vec<String>,
    pub(crate) operands: Vec<OsString>,
    pub(crate) stdin: String,
    /// Without one, helm is given an empty file, so that it finds no ambient cluster.
    pub(crate) kubeconfig: Option<&'a str>,
    pub(crate) limit: Duration,
    pub(crate) env: Vec<(&'static str, OsString)>,
}

impl<'a> Invocation<'a> {
    pub(crate) fn new(command: &'a str) -> Self {
        Self {
            command,
            flags: Vec::new(),
            operands: Vec::new(),
            stdin: String::new(),
            kubeconfig: None,
            limit: Duration::from_secs(5 * 60),
            env: Vec::new(),
        }
    }
}

impl Program {
    pub(crate) fn new(host: Host, chosen: Option<PathBuf>) -> Self {
        Self { host, name: "helm".to_owned(), chosen, version: OnceCell::new() }
    }

    pub(crate) fn locate(&self) -> Result<PathBuf, Diagnostic> {
        let missing =
            |detail: String| Diagnostic::error("helm is missing").detail(detail).hint(INSTALL_HINT);
        match &self.chosen {
            Some(path) if path.is_file() => Ok(path.clone()),
            Some(path) => Err(missing(format!("There is no {}.", path.display()))),
            None => std::env::split_paths(self.host.var("PATH").unwrap_or_default())
                .filter(|folder| folder.is_absolute())
                .map(|folder| {
                    folder.join(&self.name).with_extension(std::env::consts::EXE_EXTENSION)
                })
                .find(|path| path.is_file())
                .ok_or_else(|| missing("`helm_release` needs the `helm` program.".to_owned())),
        }
    }

    /// Fails for a helm that is too old.
    pub(crate) async fn version(&self) -> Result<&Version, Diagnostic> {
        let ask = || async {
            let flags = vec!["--template={{.Version}}".to_owned()];
            let said = self.run(Invocation { flags, ..Invocation::new("version") }).await?;
            parse_version(said.trim()).filter(|version| *version >= OLDEST).ok_or_else(|| {
                Diagnostic::error("unsupported helm version")
                    .detail(format!("It calls itself {:?}.", said.trim()))
                    .hint(INSTALL_HINT)
            })
        };
        self.version.get_or_try_init(ask).await
    }

    /// What helm printed. The detail of a failure is helm's own words, which may quote values.
    pub(crate) async fn run(&self, invocation: Invocation<'_>) -> Result<String, Diagnostic> {
        let Invocation { command, flags, operands, stdin, kubeconfig, limit, env } = invocation;
        let cannot_run =
            |error: std::io::Error| Diagnostic::error("cannot run helm").caused_by(&error);
        let scratch = Scratch::new()?;
        let mut helm = Command::new(self.locate()?);
        let kubeconfig = kubeconfig.unwrap_or_default();
        let confided = scratch.confide("kubeconfig", kubeconfig)?;
        // Left running, helm or a child of it would go on writing under the next apply. The group
        // also spares it a terminal's Ctrl-C, the first of which is to let running steps end.
        #[cfg(unix)]
        let minder = minder::Minder::of_processes();
        #[cfg(unix)]
        helm.process_group(minder.as_ref().map_or(0, minder::Minder::group));
        let exchange = Exchange::run("helm", command, &flags, &operands);
        let mut child = helm
            .env_clear()
            .envs(self.host.env.iter().filter(|(name, _)| !is_withheld(name)))
            .env("KUBECONFIG", &confided.path)
            .env("KUBECACHEDIR", scratch.path())
            .envs(env)
            .arg(command)
            .args(flags)
            .arg("--")
            .args(operands)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(cannot_run)?;
        let pipe = child.stdin.take();
        let feed = async move {
            if let Some(mut pipe) = pipe {
                // If helm stops reading, its exit status tells why.
                pipe.write_all(stdin.as_bytes()).await.ok();
            }
        };
        let finish = async { tokio::join!(feed, child.wait_with_output()).1 };
        let failed =
            |detail: String| Diagnostic::error(format!("helm {command} failed")).detail(detail);
        let output = tokio::time::timeout(limit, finish)
            .await
            .map_err(|_| failed(format!("It was stopped after {} seconds.", limit.as_secs())))?
            .map_err(cannot_run)?;
        exchange.ends(output.status);
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        // `lint` alone puts its findings on standard output.
        let printed = String::from_utf8_lossy(if command == "lint" { &output.stdout } else { &[] });
        let findings = printed.lines().filter(|line| line.starts_with("[ERROR]"));
        let reasons = findings.chain(complaint(&said)).collect::<Vec<_>>().join("\n");
        let failure = failed(if reasons.is_empty() { output.status.to_string() } else { reasons });
        Err(credentials_in(kubeconfig).scrubbed(failure))
    }
}

/// Whether a variable would send helm to another cluster, namespace or store, make it print
/// values, or hand the key of the state to its plugins.
fn is_withheld(variable: &str) -> bool {
    variable.starts_with("HELM_KUBE")
        || (variable.starts_with("HULLFORM_") && variable.contains("PASSPHRASE"))
        || matches!(variable, "KUBECONFIG" | "HELM_NAMESPACE" | "HELM_DRIVER" | "HELM_DEBUG")
}

/// The error in what helm wrote, without the warnings before it and the advice after it.
fn complaint(stderr: &str) -> Option<&str> {
    let error = match stderr.strip_prefix("Error: ") {
        Some(error) => error,
        None => stderr.split_once("\nError: ").map_or(stderr, |(_, error)| error),
    };
    error.split("\n\nUse --debug").next().map(str::trim).filter(|error| !error.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_error_is_kept() {
        let stderr = "level=WARN msg=\"Error: no\"\nError: bad\nchart\n\nUse --debug flag to see\n";
        assert_eq!(complaint(stderr), Some("bad\nchart"));
        assert_eq!(complaint("\n"), None);
    }
}
