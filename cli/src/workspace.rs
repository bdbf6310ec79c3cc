//! Wiring: the folder, the environment, the providers and the store of one run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hullform_azure::{Azure, Pinned};
use hullform_core::{Project, Shell, Variables};
use hullform_helm::{Helm, HelmOptions};
use hullform_kubernetes::{Kubectl, Kubernetes};
use hullform_lang::Files;
use hullform_lang::inputs::{Input, automatic_files};
use hullform_model::Diagnostic;
use hullform_model::host::{Host, Places};
use hullform_model::plan::FileSnapshot;
use hullform_model::provider::{Provider, Providers};
use hullform_sandbox::Sandbox;
use hullform_state::Passphrase;

use crate::backend::Backends;
use crate::rehearsal;
use crate::shell::LocalShell;
use crate::terminal::{Terminal, confirm};

const PASSPHRASE: &str = "HULLFORM_PASSPHRASE";
pub(crate) const NEW_PASSPHRASE: &str = "HULLFORM_NEW_PASSPHRASE";

/// The flags that every command takes.
pub(crate) struct Options {
    pub(crate) own_sandbox: bool,
    pub(crate) may_ask: bool,
    pub(crate) backend_config: Vec<String>,
    /// See [`Host::runnable`].
    pub(crate) runnable: Option<Vec<String>>,
}

/// Where the command runs. The process has already changed into `root`.
pub(crate) struct Location {
    root: PathBuf,
    started_in: PathBuf,
}

impl Location {
    pub(crate) fn enter(chdir: Option<&Path>) -> Result<Self, Diagnostic> {
        let here = || {
            std::env::current_dir()
                .map_err(|error| Diagnostic::error("cannot use this folder").caused_by(&error))
        };
        let started_in = here()?;
        if let Some(dir) = chdir {
            std::env::set_current_dir(dir).map_err(|error| {
                Diagnostic::error(format!("cannot change to {}", dir.display())).caused_by(&error)
            })?;
        }
        Ok(Self { root: here()?, started_in })
    }

    /// A path from the environment, which knows nothing of `-chdir`.
    pub(crate) fn path_in_variable(&self, name: &str) -> Option<PathBuf> {
        std::env::var_os(name)
            .filter(|path| !path.is_empty())
            .map(|path| self.started_in.join(path))
    }
}

pub(crate) struct Workspace<'a> {
    pub(crate) terminal: &'a Terminal,
    pub(crate) providers: Providers,
    pub(crate) azure: Arc<Azure>,
    /// One of the providers, whose charts travel in plan files.
    pub(crate) helm: Arc<Helm>,
    pub(crate) backends: Backends<'a>,
    may_ask: bool,
    location: Location,
    sandbox: Option<Sandbox>,
}

impl<'a> Workspace<'a> {
    pub(crate) async fn open(
        location: Location,
        Options { own_sandbox, may_ask, backend_config, runnable }: Options,
        terminal: &'a Terminal,
    ) -> Result<Self, Diagnostic> {
        let sandbox = if own_sandbox {
            Some(rehearsal::start_in(&location.root).await?)
        } else {
            location
                .path_in_variable("HULLFORM_SANDBOX")
                .map(|dir| rehearsal::open(&dir))
                .transpose()?
        };
        let (local_dir, memory_file) = match &sandbox {
            None => ("hullform.state".into(), ".hullform/backend.json".into()),
            // A rehearsal neither sees nor changes what is remembered of the real backend.
            Some(sandbox) => {
                let dir = sandbox.state_dir(&location.root);
                (dir.clone(), dir.with_added_extension("backend.json"))
            }
        };
        let (host, helm, pinned) = surroundings(&location, sandbox.as_ref());
        let host = Host { runnable, ..host };
        let backends = Backends {
            terminal,
            host: host.clone(),
            pinned: pinned.clone(),
            passphrase: passphrase_in(PASSPHRASE),
            flags: backend_config,
            local_dir,
            memory_file,
        };
        let azure = Arc::new(Azure::new(host.clone(), pinned)?);
        let (providers, helm) = providers(host, azure.clone(), helm)?;
        Ok(Self { terminal, providers, azure, helm, backends, may_ask, location, sandbox })
    }

    /// Fails unless the user says yes. `way_out` says what to do if nobody is there to ask.
    pub(crate) async fn approve(
        &self,
        what: &str,
        question: &'static str,
        way_out: &str,
    ) -> Result<(), Diagnostic> {
        // On a thread of its own, so that a signal is heeded meanwhile.
        let answer = match self.may_ask {
            true => tokio::task::spawn_blocking(|| confirm(question)).await.ok().flatten(),
            false => None,
        };
        match answer {
            Some(true) => Ok(()),
            Some(false) => Err(Diagnostic::error("cancelled").detail("Nothing was changed.")),
            None => {
                Err(Diagnostic::error(format!("nobody is there to approve {what}")).hint(way_out))
            }
        }
    }

    /// What a plan made here is labelled with, so that a rehearsal is never applied for real.
    pub(crate) fn environment(&self) -> Option<String> {
        self.sandbox.as_ref().map(|_| "the sandbox".to_owned())
    }

    pub(crate) fn shell(&self) -> Box<dyn Shell> {
        match self.sandbox {
            Some(_) => Box::new(rehearsal::NoCommands),
            None => Box::new(LocalShell(self.backends.host.env.clone())),
        }
    }

    /// Reads the configuration from `snapshot`, or from the folder where that is empty.
    pub(crate) fn load(&self, mut snapshot: FileSnapshot) -> Project {
        let text = |path: &Path| path.to_string_lossy().replace('\\', "/");
        let here = || Places {
            root: text(&self.location.root),
            started_in: text(&self.location.started_in),
            home: std::env::home_dir().as_deref().map(text),
        };
        let places = snapshot.places.get_or_insert_with(here).clone();
        let project = Project::load(
            Files::frozen(&self.location.root, snapshot),
            self.providers.clone(),
            places,
        );
        self.terminal.use_sources(&project.config.sources);
        project
    }

    /// The configuration and its variables: from the environment, the automatic files and `given`.
    pub(crate) fn load_with(&self, given: impl IntoIterator<Item = Input>) -> (Project, Variables) {
        let inputs: Vec<Input> = self.ambient_inputs().into_iter().chain(given).collect();
        let mut project = self.load(FileSnapshot::default());
        let variables = project.variables(&inputs);
        self.terminal.use_sources(&project.config.sources);
        (project, variables)
    }

    /// Likewise, but a variable that has no value is unknown, and no error.
    pub(crate) fn load_leniently(&self, given: Vec<Input>) -> (Project, Variables) {
        self.load_with(given.into_iter().chain([Input::UnknownIfMissing]))
    }

    pub(crate) fn ambient_inputs(&self) -> Vec<Input> {
        let from_environment = environment().filter_map(|(name, text)| {
            Some(Input::Environment { name: name.strip_prefix("TF_VAR_")?.to_owned(), text })
        });
        let for_rehearsals = Some("sandbox.tfvars")
            .filter(|name| self.sandbox.is_some() && Path::new(name).exists());
        from_environment
            .chain(automatic_files(&self.location.root))
            .chain(for_rehearsals.map(|name| Input::File(name.to_owned())))
            .collect()
    }
}

pub(crate) fn passphrase_in(variable: &str) -> Option<Passphrase> {
    let text = std::env::var_os(variable).filter(|text| !text.is_empty())?;
    Some(Passphrase::new(text.as_encoded_bytes()))
}

/// The variables that are text. No setting of ours can be anything else.
fn environment() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

fn surroundings(
    location: &Location,
    sandbox: Option<&Sandbox>,
) -> (Host, HelmOptions, Option<Pinned>) {
    let cache_dir = (location.path_in_variable("HULLFORM_CACHE_DIR"))
        .or_else(|| Some(location.path_in_variable("XDG_CACHE_HOME")?.join("hullform")))
        .or_else(|| Some(std::env::home_dir()?.join(".cache/hullform")))
        .unwrap_or_else(|| location.root.join(".hullform/cache"));
    // No provider, and no program that one starts, has any use for a passphrase.
    let env = environment().filter(|(name, _)| name != PASSPHRASE && name != NEW_PASSPHRASE);
    let mut host = Host { env: env.collect(), cache_dir, ..Host::default() };
    let mirror = location.path_in_variable("HULLFORM_CHART_MIRROR");
    let mut helm = HelmOptions { program: None, mirror, substitutes: None, downloads: true };
    let pinned = sandbox.map(|sandbox| rehearsal::confine(sandbox, &mut host, &mut helm));
    (host, helm, pinned)
}

fn providers(
    host: Host,
    azure: Arc<Azure>,
    helm: HelmOptions,
) -> Result<(Providers, Arc<Helm>), Diagnostic> {
    let platforms = hullform_platforms::all()?;
    let helm = Arc::new(Helm::new(host.clone(), azure.clone(), platforms.clone(), helm));
    let native: [Arc<dyn Provider>; 5] = [
        azure.clone(),
        Arc::new(azure.azapi()),
        Arc::new(Kubernetes::new(host.clone(), azure.clone(), platforms.clone())),
        Arc::new(Kubectl::new(host, azure, platforms)),
        helm.clone(),
    ];
    Ok((native.into_iter().chain(hullform_builtin::providers()).collect(), helm))
}
