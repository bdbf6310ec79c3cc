//! Running the commands that follow a create, and those that precede a delete.

use std::sync::Arc;

use hullform_lang::Scope;
use hullform_lang::config::Provisioner;
use hullform_model::plan::{Action, Change};
use hullform_model::provider::Object;
use hullform_model::store::{Caveats, Entry, StoredObject};
use hullform_model::{Diagnostic, Diagnostics, ObjectAddress, ProviderAddress, Value};

use super::{Event, Outcome, Run};
use crate::objects::Standing;
use crate::provision::{Command, Provisioning, arguments};
use crate::secrets::Secrets;
use crate::sessions::Sessions;

impl Run<'_> {
    /// An object is stored as unprovisioned from the first, so that no kill loses its commands.
    pub(super) fn standing(&self, change: &Change) -> Standing {
        let is_due = matches!(change.action, Action::Create | Action::Replace)
            || self.is_unprovisioned(&change.address);
        let unprovisioned = is_due
            && Provisioning::at_create(&self.project.config, &change.address.instance).is_some();
        Standing { caveats: Caveats { unprovisioned, ..Caveats::default() }, ..change.into() }
    }

    fn is_unprovisioned(&self, address: &ObjectAddress) -> bool {
        self.state.borrow().objects.get(address).is_some_and(|it| it.caveats.unprovisioned)
    }

    /// `None` if the object has nothing left to run.
    pub(super) async fn provision(
        &self,
        step: usize,
        Change { address, provider, .. }: &Change,
        scope: Scope<'_>,
        object: &Object,
    ) -> Result<Option<Outcome>, Diagnostics> {
        let due = self.is_unprovisioned(address);
        let due = due.then(|| Provisioning::at_create(&self.project.config, &address.instance));
        let Some(provisioning) = due.flatten() else { return Ok(None) };
        let this = self.as_read(&provisioning, &self.sessions, provider, address, object).await?;
        // They may call their object by its name.
        if this.deep_marks().transient.is_some() {
            self.world.set(&address.instance, this.clone());
        }
        for provisioner in provisioning.provisioners {
            let arguments = known_arguments(provisioner, &scope.clone().of(this.clone()))?;
            match self.run_command(step, address, provisioner, &arguments, &this).await {
                Ok(()) => {}
                // Ctrl-C reaches the command too, and that is no fault of the object's.
                Err(failure) if self.is_stopped() => return Err(failure.into()),
                Err(failure) => {
                    self.amend(address, Caveats { tainted: true, ..Caveats::default() }).await?;
                    let hint = format!(
                        "the next apply replaces the object, unless you run `hullform untaint '{address}'`"
                    );
                    return Err(failure.hint(hint).into());
                }
            }
        }
        self.amend(address, Caveats::default()).await?;
        Ok(Some(Outcome::Done))
    }

    /// After a failure the object stays, and the next run tries again.
    pub(super) async fn deprovision(
        &self,
        step: usize,
        address: &ObjectAddress,
        stored: &StoredObject,
        object: &Object,
    ) -> Result<(), Diagnostics> {
        let due = Provisioning::at_destroy(&self.project.config, address, stored.caveats);
        let Some(provisioning) = due else { return Ok(()) };
        let sessions = &self.prior_sessions;
        let this = self.as_read(&provisioning, sessions, &stored.provider, address, object).await?;
        let scope = provisioning.parting_scope(self.world, &address.instance).of(this.clone());
        for provisioner in provisioning.provisioners {
            let arguments = known_arguments(provisioner, &scope)?;
            self.run_command(step, address, provisioner, &arguments, &this).await?;
        }
        Ok(())
    }

    /// The object, with its transient attributes if a command reads one.
    async fn as_read(
        &self,
        provisioning: &Provisioning<'_>,
        sessions: &Sessions<'_>,
        provider: &ProviderAddress,
        address: &ObjectAddress,
        object: &Object,
    ) -> Result<Value, Diagnostics> {
        let (_, schema) =
            self.project.config.providers.serving(&address.instance.block.resource)?;
        let mut fetched =
            schema.block.attributes.iter().filter(|(_, it)| it.transient || it.partly_transient);
        match fetched.any(|(name, _)| provisioning.provisioners.iter().any(|it| it.reads(name))) {
            true => self.open(sessions, provider, address, object).await,
            false => Ok(object.value.clone()),
        }
    }

    async fn run_command(
        &self,
        step: usize,
        address: &ObjectAddress,
        provisioner: &Provisioner,
        arguments: &Value,
        this: &Value,
    ) -> Result<(), Diagnostic> {
        let _slot = self.slot(step).await;
        if self.is_stopped() {
            return Err(Diagnostic::error("interrupted before a command").at(provisioner.span));
        }
        self.begin(step);
        let (command, observer) = (Command::of(arguments), self.options.observer);
        let secrets = [&Secrets::of([this, arguments]), &self.project.config.sources.secrets];
        let say = |line: &str| {
            let mut line = line.to_owned();
            secrets.iter().for_each(|secrets| secrets.scrub(&mut line));
            observer(Event::Output { step, line: &line });
        };
        // A program can do anything to a secret before it prints it.
        let is_withheld =
            arguments.has_sensitive() || secrets.iter().any(|it| it.show_in(arguments));
        if is_withheld {
            say("(the output is withheld, as the command is given a sensitive value)");
        } else if arguments.get("quiet").as_bool() != Some(true) {
            command.text.lines().for_each(|line| say(&format!("$ {line}")));
        }
        let output = |line: &str| {
            if !is_withheld {
                say(line);
            }
        };
        let Err(problem) = self.options.shell.run(&command, &output).await else { return Ok(()) };
        let problem = secrets[0].scrubbed(problem).at(provisioner.span);
        if problem.is_error() && (!provisioner.continues_on_failure || self.is_stopped()) {
            return Err(problem);
        }
        self.report(Diagnostics::from(problem.about(address)).into_warnings());
        Ok(())
    }

    async fn amend(&self, address: &ObjectAddress, caveats: Caveats) -> Result<(), Diagnostic> {
        let stored = self.state.borrow().objects.get(address).cloned();
        let amended =
            stored.map(|it| Arc::new(StoredObject { caveats, ..Arc::unwrap_or_clone(it) }));
        self.record(vec![Entry::Object(address.clone(), amended)]).await
    }
}

fn known_arguments(provisioner: &Provisioner, scope: &Scope<'_>) -> Result<Value, Diagnostics> {
    let unknown = Diagnostic::error("a value is still unknown at apply").at(provisioner.span);
    Some(arguments(provisioner, scope)?).filter(Value::is_wholly_known).ok_or(unknown.into())
}
