//! Carrying out a plan.
//!
//! A step starts when those before it have succeeded, so a failure stops its dependents and
//! nothing else. Its intent is durable before its request, and its result before anything follows.

mod brake;
mod commands;
mod conform;
mod finish;
mod recorder;
mod remote;
mod start;
mod steps;

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt, HashSet};
use futures::future::{Either, select};
use hullform_lang::{Stage, World};
use hullform_model::plan::{Plan, Task, Work};
use hullform_model::provider::{Object, Planned};
use hullform_model::store::{Entry, Journal, State};
use hullform_model::{
    BlockAddress, Diagnostic, Diagnostics, InstanceAddress, ObjectAddress, Value,
};

pub use self::brake::Brake;
use self::recorder::Recorder;
pub use self::start::check_applicable;
use crate::schedule::in_order;
use crate::sessions::Sessions;
use crate::slots::{Slot, Slots};
use crate::{Project, Shell};

pub struct ApplyOptions<'a> {
    /// How many steps may be writing at once.
    pub parallelism: NonZeroUsize,
    /// Whether a step that only waits for a server counts among those.
    pub counts_waiting: bool,
    /// The replacements that may destroy more than their object.
    pub allow_loss: &'a [InstanceAddress],
    pub brake: &'a Brake,
    pub shell: &'a dyn Shell,
    pub observer: &'a (dyn Fn(Event<'_>) + Sync),
}

/// What happens to a step, which is named by its position in [`Plan::steps`].
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Started {
        step: usize,
    },
    /// What the step is waiting for.
    Progress {
        step: usize,
        status: &'a str,
    },
    /// A line from one of its provisioners.
    Output {
        step: usize,
        line: &'a str,
    },
    /// A step that was skipped, or that failed while it was being prepared, never started.
    Ended {
        step: usize,
        outcome: Outcome,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// With every value known, there was nothing to change.
    Unneeded,
    Failed,
    /// A step before it failed, or the run was stopped.
    Skipped,
    /// It was running when the run was abandoned. The next run resumes it.
    Unfinished,
}

#[derive(Debug)]
pub struct Report {
    /// For each step. `None` for one that has no work, or if the run never began.
    pub outcomes: Vec<Option<Outcome>>,
    pub diagnostics: Diagnostics,
    /// The state as the journal now has it.
    pub state: State,
}

/// `project` is loaded from the plan's files, and `state` is what locking the store gave.
pub async fn apply(
    project: &Project,
    plan: &Plan,
    state: State,
    journal: &dyn Journal,
    options: &ApplyOptions<'_>,
) -> Report {
    let setting = project.setting(Stage::Apply, Some(&plan.time));
    let (world, prior_world) =
        (project.world(&setting, &plan.variables), project.world(&setting, &plan.variables));
    let run = Run {
        project,
        plan,
        recorder: Recorder::new(journal, options.brake),
        options,
        world: &world,
        prior_world: &prior_world,
        sessions: Sessions::desired(&world, false),
        prior_sessions: Sessions::prior(&prior_world),
        slots: Slots::new(options.parallelism.get()),
        urgencies: urgencies(plan),
        locks: RefCell::default(),
        state: RefCell::new(state),
        objects: RefCell::new(HashMap::with_capacity(plan.changes.len())),
        underway: RefCell::default(),
        deposed: RefCell::default(),
        unsettled: RefCell::default(),
        outcomes: RefCell::new(vec![None; plan.steps.len()]),
        started: RefCell::default(),
        problems: RefCell::default(),
    };
    if let Either::Left((failure, rest)) = select(journal.lost(), pin!(run.all_steps())).await {
        run.recorder.give_up(failure);
        rest.await;
    }
    Report {
        outcomes: run.outcomes.take(),
        diagnostics: run.problems.take().sorted(),
        state: run.state.take(),
    }
}

/// For each step, the most work that lies on one path from it to the end. The longest goes first.
fn urgencies(plan: &Plan) -> Vec<usize> {
    let mut ahead = vec![0; plan.steps.len()];
    for (position, step) in plan.steps.iter().enumerate().rev() {
        ahead[position] += usize::from(step.work.is_some());
        for &earlier in &step.after {
            ahead[earlier] = ahead[earlier].max(ahead[position]);
        }
    }
    ahead
}

struct Run<'a> {
    project: &'a Project,
    plan: &'a Plan,
    recorder: Recorder<'a>,
    options: &'a ApplyOptions<'a>,
    /// The planned values, each replaced by the real one as its step ends.
    world: &'a World<'a>,
    /// The values from before the first step, which say where objects are to be deleted.
    prior_world: &'a World<'a>,
    sessions: Sessions<'a>,
    prior_sessions: Sessions<'a>,
    slots: Slots,
    urgencies: Vec<usize>,
    locks: RefCell<HashMap<String, Slots>>,
    state: RefCell<State>,
    /// The state's objects, decoded.
    objects: RefCell<HashMap<ObjectAddress, Object>>,
    /// By change: the arguments and the plan that its later phases go on with.
    underway: RefCell<HashMap<usize, Rc<(Value, Planned)>>>,
    /// By change: where its old object went when the new one took its place.
    deposed: RefCell<HashMap<usize, ObjectAddress>>,
    /// Blocks with a step that failed or was skipped, whose values are therefore not final.
    unsettled: RefCell<HashSet<BlockAddress>>,
    outcomes: RefCell<Vec<Option<Outcome>>>,
    /// The steps that have sent, or are about to send, a request.
    started: RefCell<HashSet<usize>>,
    problems: RefCell<Diagnostics>,
}

impl Run<'_> {
    async fn all_steps(&self) {
        match self.options.brake.unless_abandoned(self.start()).await {
            Some(Ok(())) => {}
            Some(Err(problems)) => return self.report(problems),
            None => {
                let interrupted =
                    || Diagnostic::error("interrupted").detail("No step had started.");
                return self.report(self.recorder.failure().unwrap_or_else(interrupted));
            }
        }
        let after = self.plan.steps.iter().map(|step| step.after.as_slice());
        in_order(
            after,
            |step| self.urgencies[step],
            async |step, unhindered| match &self.plan.steps[step].work {
                Some(work) => self.step(step, work, unhindered).await,
                None => unhindered,
            },
        )
        .await;
        self.finish().await;
    }

    fn report(&self, problems: impl Into<Diagnostics>) {
        self.problems.borrow_mut().extend(problems.into());
    }

    fn begin(&self, step: usize) {
        if self.started.borrow_mut().insert(step) {
            (self.options.observer)(Event::Started { step });
        }
    }

    async fn slot(&self, step: usize) -> Slot {
        self.slots.take(self.urgencies[step]).await
    }

    fn is_stopped(&self) -> bool {
        self.options.brake.is_pressed()
    }

    async fn record(&self, entries: Vec<Entry>) -> Result<(), Diagnostic> {
        if !entries.is_empty() {
            self.recorder.append(entries.clone()).await?;
            entries.into_iter().for_each(|entry| self.state.borrow_mut().record(entry));
        }
        Ok(())
    }

    /// Returns whether the steps after it may run.
    async fn step(&self, step: usize, work: &Work, unhindered: bool) -> bool {
        let address = &self.plan.changes[work.change].address;
        let outcome = if unhindered && !self.is_stopped() {
            match Box::pin(self.options.brake.unless_abandoned(self.perform(step, work))).await {
                Some(Ok(outcome)) => outcome,
                Some(Err(problems)) if self.recorder.failure().is_none() => {
                    self.report(problems.map(|problem| problem.about(address)));
                    Outcome::Failed
                }
                _ if self.started.borrow().contains(&step) => Outcome::Unfinished,
                _ => Outcome::Skipped,
            }
        } else {
            Outcome::Skipped
        };
        self.outcomes.borrow_mut()[step] = Some(outcome);
        (self.options.observer)(Event::Ended { step, outcome });
        let succeeded = matches!(outcome, Outcome::Done | Outcome::Unneeded);
        if !succeeded && !matches!(work.task, Task::Delete | Task::Forget) {
            self.unsettled.borrow_mut().extend(address.instance.block.and_covers());
        }
        succeeded
    }
}
