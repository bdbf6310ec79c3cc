use std::io;
use std::path::{Path, PathBuf};

/// Why a sandbox could not be started, opened or stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the sandbox needs Linux; on another system, run it in WSL or a virtual machine")]
    NotLinux,
    #[error("no sandbox is running in {0}; start one with `hullform sandbox up -dir={0}`")]
    NotRunning(PathBuf),
    #[error("{0} holds other files and is not a sandbox; choose a new or empty folder")]
    ForeignFolder(PathBuf),
    #[error("a sandbox is already running in {0}")]
    AlreadyRunning(PathBuf),
    #[error("the sandbox's path must be valid UTF-8, and {0} is not")]
    UnusablePath(PathBuf),
    #[error("no command was given to run the sandbox's daemon")]
    NoDaemonCommand,
    #[error("could not {action} {path}")]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("could not {action}")]
    System { action: &'static str, source: io::Error },
    #[error("there is no folder for the sandbox's programs; set HULLFORM_CACHE_DIR or HOME")]
    NoCache,
    #[error(
        "the Kubernetes servers are not published for {0}; install micromamba, or put etcd, \
         kube-apiserver, kube-controller-manager, kube-scheduler, kubectl and helm on PATH"
    )]
    UnsupportedPlatform(String),
    #[error("{installer} could not install the sandbox's programs:\n{output}")]
    Install { installer: PathBuf, output: String },
    #[error("could not download {url}")]
    Download { url: String, source: reqwest::Error },
    #[error("{url} lists no SHA-256 checksum for {file}")]
    NoChecksum { url: String, file: String },
    #[error("{url} has the SHA-256 checksum {actual}, but its maker published {expected}")]
    Checksum { url: String, expected: String, actual: String },
    #[error("{url} does not contain {member}")]
    MissingFromArchive { url: String, member: String },
    #[error("{program} {problem}; its log ends:\n{log}")]
    Start { program: String, problem: String, log: String },
    #[error("could not reach the sandbox")]
    Unreachable(#[source] reqwest::Error),
    #[error("the sandbox refused: {0}")]
    Refused(String),
    #[error("could not list processes")]
    Processes(#[source] sysinfo::Error),
    #[error("the sandbox's process {0} did not end")]
    Survivor(u32),
    #[error("could not make a certificate")]
    Certificate(#[from] rcgen::Error),
    #[error("could not set up TLS")]
    Tls(#[from] rustls::Error),
    #[error("could not set up an HTTPS client")]
    Client(#[source] reqwest::Error),
}

impl Error {
    /// For `map_err`: names the action and the file that failed.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |source| Self::Io { action, path, source }
    }

    /// For `map_err`: names an action that concerns no file.
    pub(crate) fn system(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { action, source }
    }

    /// A program that did not come up, with the end of its log.
    pub(crate) fn start(program: &str, problem: impl Into<String>, log: &Path) -> Self {
        Self::Start {
            program: program.to_owned(),
            problem: problem.into(),
            log: last_lines(&std::fs::read(log).unwrap_or_default()),
        }
    }
}

pub(crate) fn last_lines(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output);
    let lines: Vec<_> = output.lines().collect();
    lines[lines.len().saturating_sub(15)..].join("\n")
}

/// An error and its causes on one line, for logs and replies.
pub(crate) fn chain(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
