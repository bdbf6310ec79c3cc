//! The engine against a small cloud that keeps a log and can be made to fail.

mod cloud;
mod crashes;
mod language;
mod lifecycle;
mod ordering;
mod properties;
mod random;
mod recovery;
mod review;
mod survey;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::executor::block_on;
use hullform_lang::Files;
use hullform_model::host::Places;
use hullform_model::plan::{Action, FileSnapshot, Goal, Plan};
use hullform_model::provider::Provider;
use hullform_model::store::{Entry, Journal, State};
use hullform_model::{Diagnostic, Diagnostics, Value};

use self::cloud::{Cloud, Fake};
use crate::{ApplyOptions, Brake, PlanOptions, Project, Report};

/// The module at `./child`.
const CHILD: &str = r#"
    variable "sizes" { default = [1] }
    resource "fake_thing" "a" { size = var.sizes[0] }
    output "id" { value = fake_thing.a.id }
"#;

/// A configuration, a state and a cloud.
struct Bench {
    cloud: Arc<Mutex<Cloud>>,
    journal: MemoryJournal,
    text: String,
    options: PlanOptions,
    counts_waiting: bool,
}

#[derive(Default)]
struct MemoryJournal {
    state: Arc<Mutex<State>>,
    /// How many more appends succeed.
    budget: Mutex<Option<usize>>,
    /// The first append beyond those is stored all the same, as when a kill follows the sync.
    overruns: Mutex<bool>,
}

#[async_trait]
impl Journal for MemoryJournal {
    async fn append(&self, entries: Vec<Entry>) -> Result<(), Diagnostic> {
        let mut budget = self.budget.lock().unwrap();
        let is_spent = *budget == Some(0);
        *budget = budget.map(|left| left.saturating_sub(1));
        if !is_spent || std::mem::take(&mut *self.overruns.lock().unwrap()) {
            let mut state = self.state.lock().unwrap();
            state.version.serial += 1;
            entries.into_iter().for_each(|entry| state.record(entry));
        }
        if is_spent { Err(Diagnostic::error("the disk is full")) } else { Ok(()) }
    }
}

impl Bench {
    fn new(text: &str) -> Self {
        let options = PlanOptions {
            goal: Goal::Converge,
            refresh: true,
            offline: false,
            gives_basis: false,
            targets: Vec::new(),
            replace: Vec::new(),
            parallelism: NonZeroUsize::new(8).unwrap(),
            time: "2030-01-01T00:00:00Z".to_owned(),
        };
        let journal = MemoryJournal::default();
        let cloud = Cloud { state: journal.state.clone(), ..Cloud::default() };
        Self {
            cloud: Arc::new(Mutex::new(cloud)),
            journal,
            text: text.to_owned(),
            options,
            counts_waiting: false,
        }
    }

    /// With `text` already applied.
    fn applied(text: &str) -> Self {
        let bench = Self::new(text);
        bench.converge();
        bench
    }

    fn edit(&mut self, old: &str, new: &str) -> &mut Self {
        assert!(self.text.contains(old), "{old}");
        self.text = self.text.replace(old, new);
        self
    }

    fn cloud(&self) -> std::sync::MutexGuard<'_, Cloud> {
        self.cloud.lock().unwrap()
    }

    /// Changes a thing behind the engine's back.
    fn tamper(&self, id: &str, name: &str, value: impl Into<Value>) {
        let mut cloud = self.cloud();
        let changed = cloud.things[id].clone().with(name, value);
        cloud.things.insert(id.to_owned(), changed);
    }

    fn state(&self) -> State {
        self.journal.state.lock().unwrap().clone()
    }

    fn addresses(&self) -> Vec<String> {
        self.state().objects.keys().map(ToString::to_string).collect()
    }

    fn project(&self) -> Project {
        let mut files = FileSnapshot::default();
        files.listings.insert(".".to_owned(), vec!["main.tf".to_owned()]);
        // A test writes a block on one line, with `;` where a line would end.
        let text = self.text.replace(';', "\n");
        files.contents.insert("main.tf".to_owned(), text.as_bytes().into());
        files.listings.insert("child".to_owned(), vec!["main.tf".to_owned()]);
        files.contents.insert("child/main.tf".to_owned(), CHILD.as_bytes().into());
        let provider: Arc<dyn Provider> = Arc::new(Fake::new(self.cloud.clone()));
        Project::load(Files::sealed(files), [provider].into_iter().collect(), Places::default())
    }

    fn try_plan(&self) -> (Option<Plan>, Diagnostics) {
        let mut project = self.project();
        let variables = project.variables(&[]);
        block_on(crate::plan(&project, &variables, &self.state(), &self.options))
    }

    #[track_caller]
    fn plan(&self) -> Plan {
        let (plan, problems) = self.try_plan();
        plan.unwrap_or_else(|| panic!("{problems:#?}\n{}", self.text))
    }

    #[track_caller]
    fn refusal(&self) -> String {
        let (plan, problems) = self.try_plan();
        assert!(plan.is_none());
        problems.iter().map(|problem| format!("{problem}\n")).collect()
    }

    fn changes(&self) -> Vec<String> {
        let changes =
            self.plan().changes.into_iter().filter(|change| change.action != Action::Keep);
        changes.map(|change| format!("{:?} {}", change.action, change.address)).collect()
    }

    fn apply(&self, plan: &Plan) -> Report {
        let brake = Arc::<Brake>::default();
        self.cloud().begin_run(brake.clone());
        let options = ApplyOptions {
            parallelism: self.options.parallelism,
            counts_waiting: self.counts_waiting,
            allow_loss: &[],
            brake: &brake,
            shell: &NoShell,
            observer: &|_| (),
        };
        let report =
            block_on(crate::apply(&self.project(), plan, self.state(), &self.journal, &options));
        assert_eq!(self.cloud().violations, [""; 0], "{}", self.text);
        report
    }

    /// Applies, checks that nothing is left to do, and returns the writes in the order made.
    #[track_caller]
    fn converge(&self) -> Vec<String> {
        let report = self.apply(&self.plan());
        assert_eq!(*report.diagnostics, [], "{}", self.text);
        assert!(!self.plan().has_changes(), "{:?}\n{}", self.changes(), self.text);
        self.log()
    }

    #[track_caller]
    fn failure(&self) -> String {
        let problems = self.apply(&self.plan()).diagnostics;
        assert!(problems.has_errors());
        problems.iter().map(|problem| format!("{problem}\n")).collect()
    }

    /// Each thing in the cloud is in the state once, and nothing else is.
    #[track_caller]
    fn assert_tracked(&self) {
        let state = self.state();
        let ids = state
            .objects
            .values()
            .map(|object| object.attributes.to_json()["id"].as_str().unwrap().to_owned());
        let mut recorded: Vec<_> = ids.collect();
        recorded.sort_unstable();
        assert_eq!(recorded, Vec::from_iter(self.cloud().things.keys().cloned()), "{}", self.text);
    }

    fn log(&self) -> Vec<String> {
        self.cloud().log.iter().map(|write| format!("{} {}", write.verb, write.address)).collect()
    }
}

struct NoShell;

#[async_trait::async_trait]
impl crate::Shell for NoShell {
    async fn run(
        &self,
        _: &crate::Command,
        _: &(dyn for<'a> Fn(&'a str) + Sync),
    ) -> Result<(), hullform_model::Diagnostic> {
        unreachable!("these tests have no provisioners")
    }
}
