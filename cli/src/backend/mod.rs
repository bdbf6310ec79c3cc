//! Which store a run uses: the one that the `backend` block names, or else the local one.

mod arguments;
mod changes;
mod memory;
mod remote;

use std::path::{Path, PathBuf};

use hullform_azure::Pinned;
use hullform_lang::backend::{self, Argument};
use hullform_lang::{Files, Sources};
use hullform_model::host::Host;
use hullform_model::plan::FileSnapshot;
use hullform_model::store::State;
use hullform_model::{Diagnostic, Diagnostics};
use hullform_state::{Passphrase, Store};

pub(crate) use self::arguments::ALLOW_SECRETS;
use self::arguments::{Arguments, PLACE, Record};
use self::changes::Previous;
use self::memory::Memory;
use self::remote::Remote;
use crate::terminal::{Terminal, note};

type Outcome<T> = Result<T, Diagnostics>;

/// All that the choice depends on.
pub(crate) struct Backends<'a> {
    pub(crate) terminal: &'a Terminal,
    pub(crate) host: Host,
    /// A rehearsal's credential.
    pub(crate) pinned: Option<Pinned>,
    pub(crate) passphrase: Option<Passphrase>,
    /// The values of `-backend-config`.
    pub(crate) flags: Vec<String>,
    pub(crate) local_dir: PathBuf,
    pub(crate) memory_file: PathBuf,
}

pub(crate) struct Backend {
    pub(crate) store: Store,
    remote: Option<Remote>,
}

/// What the block, the flags and the memory ask for.
pub(crate) struct Request {
    remote: Option<Remote>,
    flags: Arguments,
    /// What was remembered, with the flags added.
    memory: Memory,
    /// There are flags, and no block for them to complete.
    has_stray_flags: bool,
}

impl Backend {
    /// The state is read on another thread, from now on.
    pub(crate) fn start_reading(&self) -> impl Future<Output = Result<State, Diagnostic>> + use<> {
        let store = self.store.clone();
        let reading = tokio::spawn(async move { store.read().await });
        async {
            reading
                .await
                .map_err(|error| Diagnostic::error("cannot read the state").caused_by(&error))?
        }
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.remote.is_some()
    }

    pub(crate) fn allows_unencrypted_secrets(&self) -> bool {
        self.remote
            .as_ref()
            .is_none_or(|remote| remote.arguments.switch(ALLOW_SECRETS) == Some(true))
    }

    pub(crate) fn record_for_plan(&self) -> Record {
        self.remote.as_ref().map(Remote::record_for_plan).unwrap_or_default()
    }
}

impl Request {
    pub(crate) fn is_remote(&self) -> bool {
        self.remote.is_some()
    }

    pub(crate) fn refuse_stray_flags(&self) -> Result<(), Diagnostic> {
        let error = Diagnostic::error("-backend-config has no backend to configure")
            .hint("add `backend \"azurerm\" {}` to the `terraform` block");
        if self.has_stray_flags { Err(error) } else { Ok(()) }
    }
}

impl Backends<'_> {
    /// The backend for any command but `init`.
    pub(crate) async fn current(&self) -> Outcome<Backend> {
        let request = self.request(Memory::read(&self.memory_file)?)?;
        request.refuse_stray_flags()?;
        // To name on the command line all that differs is to say which of several blobs is meant.
        let is_meant = |before: &Remote| {
            let named = self.with_place(&before.arguments, &request.flags);
            named.is_ok_and(|named| {
                request.remote.as_ref().is_some_and(|now| now.address == named.address)
            })
        };
        match self.left_behind(&request).await? {
            Some(Previous::Remote(before)) if is_meant(&before) => {}
            Some(before) => return Err(self.changed(&before, &request).into()),
            None => {}
        }
        Ok(self.open(request.remote)?)
    }

    /// The backend that a saved plan was made on.
    pub(crate) async fn of_plan(&self, record: &Record, files: &FileSnapshot) -> Outcome<Backend> {
        let elsewhere = |then: &str, now: &str| {
            Diagnostic::error("the plan was made for another state")
                .detail(format!("It was made on {then}, and this run is on {now}."))
                .hint("plan again")
        };
        if record.is_empty() {
            let backend = self.current().await?;
            return match backend.is_remote() {
                true => Err(elsewhere("the local state", backend.store.place()).into()),
                false => Ok(backend),
            };
        }
        let recorded = Remote::new(Arguments::of_record(record), &self.host)?;
        // The folder may have nothing in it but the plan. If it has the block, that says who signs in.
        let here =
            self.request(Memory::read(&self.memory_file)?).ok().and_then(|found| found.remote);
        let sign_in = match here.filter(|here| here.address == recorded.address) {
            Some(here) => here.arguments,
            None => self.with_sources(|sources| {
                let block = block(&Files::sealed(files.clone()), sources)?.unwrap_or_default();
                let (flags, _) = self.flags(sources)?;
                let named = self.with_place(&recorded.arguments, &flags)?.address;
                if named != recorded.address {
                    return Err(elsewhere(&recorded.address.to_string(), &named.to_string()).into());
                }
                Ok(block.and(&flags))
            })?,
        };
        let arguments = sign_in.and(&recorded.arguments);
        Ok(self.open(Some(Remote { arguments, ..recorded }))?)
    }

    /// Whether a block asks for a remote store, with all of its arguments or not. A rehearsal
    /// needs no credentials for its state, wherever that is.
    pub(crate) fn is_named(&self) -> Outcome<bool> {
        let block = self.with_sources(|sources| block(&folder(), sources))?;
        Ok(block.is_some() && self.host.allow_list.is_none())
    }

    /// Checks the block alone, which may leave arguments for `-backend-config` to give.
    pub(crate) fn validate(&self, sources: &mut Sources) -> Outcome<()> {
        block(&folder(), sources).map(drop)
    }

    /// Whether a secret was given on the command line itself, from where it cannot be had again.
    pub(crate) fn has_secret_flags(&self) -> bool {
        let mut assignments = self.flags.iter().filter_map(|flag| flag.split_once('='));
        assignments.any(|(name, _)| backend::SECRETS.contains(&name))
    }

    /// For `init`, which with `afresh` forgets what it was given before.
    pub(crate) fn requested(&self, afresh: bool) -> Outcome<Request> {
        self.request(if afresh { Memory::default() } else { Memory::read(&self.memory_file)? })
    }

    pub(crate) fn open_requested(&self, request: &Request) -> Result<Backend, Diagnostic> {
        self.open(request.remote.clone())
    }

    /// The blob of `recorded`, but for what `flags` say of its place.
    fn with_place(&self, recorded: &Arguments, flags: &Arguments) -> Result<Remote, Diagnostic> {
        let names_account = flags.text(arguments::ACCOUNT).is_some();
        let kept = recorded.only(|name| !names_account || name != arguments::ENDPOINT);
        Remote::new(kept.and(&flags.only(|name| PLACE.contains(&name))), &self.host)
    }

    fn open(&self, remote: Option<Remote>) -> Result<Backend, Diagnostic> {
        let store = match &remote {
            Some(remote) => remote.open(&self.host, self.pinned.as_ref())?,
            None => Store::local(&self.local_dir),
        };
        Ok(Backend { store: store.with_passphrase(self.passphrase.clone()), remote })
    }

    fn request(&self, mut memory: Memory) -> Outcome<Request> {
        self.with_sources(|sources| {
            let (block, (flags, files)) = (block(&folder(), sources)?, self.flags(sources)?);
            let has_stray_flags = block.is_none() && !flags.is_empty();
            let mut given = Arguments::of_record(&memory.given);
            for path in memory.files_with_secrets.iter().filter(|path| Path::new(path).exists()) {
                let again = Arguments::checked(backend::read_file(&folder(), sources, path)?)?;
                given = given.and(&again.secrets());
            }
            let given = given.and(&flags);
            memory.given = given.record();
            memory.files_with_secrets.retain(|path| !files.contains(path));
            memory.files_with_secrets.extend(files);

            let mut arguments = block.map(|block| block.and(&given));
            let is_rehearsal = self.host.allow_list.is_some();
            if arguments
                .take_if(|it| is_rehearsal && !remote::is_within_reach(it, &self.host))
                .is_some()
            {
                note(
                    "The backend is outside the sandbox, so this rehearsal has a state of its own.",
                );
            }
            let remote =
                arguments.map(|arguments| Remote::new(arguments, &self.host)).transpose()?;
            Ok(Request { remote, flags, memory, has_stray_flags })
        })
    }

    /// The arguments of `-backend-config`, and the files among them that have secrets.
    fn flags(&self, sources: &mut Sources) -> Outcome<(Arguments, Vec<String>)> {
        let (mut all, mut files_with_secrets) = (Arguments::default(), Vec::new());
        for flag in &self.flags {
            let assignment = flag.split_once('=').filter(|_| !Path::new(flag).is_file());
            let arguments = Arguments::checked(match assignment {
                Some((name, text)) => {
                    vec![Argument { name: name.into(), text: text.into(), span: None }]
                }
                None => backend::read_file(&folder(), sources, flag)?,
            })?;
            if assignment.is_none() && !arguments.secrets().is_empty() {
                files_with_secrets.push(flag.clone());
            }
            all = all.and(&arguments);
        }
        Ok((all, files_with_secrets))
    }

    /// The spans of an error point into the files that were read here.
    fn with_sources<T>(&self, read: impl FnOnce(&mut Sources) -> Outcome<T>) -> Outcome<T> {
        let mut sources = Sources::default();
        read(&mut sources).inspect_err(|_| self.terminal.use_sources(&sources))
    }
}

fn folder() -> Files {
    Files::frozen(".", FileSnapshot::default())
}

fn block(files: &Files, sources: &mut Sources) -> Outcome<Option<Arguments>> {
    backend::find(files, sources)?.map_or(Ok(None), Arguments::of_block)
}
