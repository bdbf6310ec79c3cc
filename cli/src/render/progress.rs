//! Live progress: on a terminal, one line for each running step; elsewhere, one for each event.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hullform_core::{Event, Outcome};
use hullform_model::plan::{Plan, Task};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::events::{self, Moment};
use super::timeline::{Timeline, brief};
use super::{ADDED, FAINT, REMOVED, inert, paint, printable};
use crate::terminal::{emit, note};

/// A CI system may end a job that says nothing, and a person will wonder sooner.
const FIRST_HEARTBEAT: Duration = Duration::from_secs(10);
const LATER_HEARTBEATS: Duration = Duration::from_secs(30);

pub(crate) struct Progress<'a> {
    plan: &'a Plan,
    as_json: bool,
    /// Hidden when stderr is no terminal.
    lines: MultiProgress,
    steps: Mutex<Steps>,
}

struct Steps {
    timeline: Timeline,
    running: BTreeMap<usize, Running>,
}

struct Running {
    status: String,
    line: Option<ProgressBar>,
    next_heartbeat: Duration,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(plan: &'a Plan, as_json: bool) -> Self {
        // The trace would write across the spinners.
        let lines = match as_json || hullform_net::trace::is_on() {
            true => MultiProgress::with_draw_target(ProgressDrawTarget::hidden()),
            false => MultiProgress::new(),
        };
        let steps = Steps { timeline: Timeline::of(plan), running: BTreeMap::new() };
        Self { plan, as_json, lines, steps: steps.into() }
    }

    pub(crate) fn show(&self, event: Event<'_>) {
        let (Event::Started { step }
        | Event::Progress { step, .. }
        | Event::Output { step, .. }
        | Event::Ended { step, .. }) = event;
        let Some((doing, done)) = self.verbs(step) else { return };
        let Steps { timeline, running } = &mut *self.steps();
        match event {
            Event::Started { .. } => {
                timeline.begin(step);
                let line = self.spinner(format!("{}: {doing}", subject(self.plan, step)));
                if line.is_none() {
                    self.tell(step, Moment::Start, doing, None);
                }
                let status = String::new();
                running.insert(step, Running { status, line, next_heartbeat: FIRST_HEARTBEAT });
            }
            Event::Progress { status, .. } => {
                let status = printable(status);
                let Some(running) = running.get_mut(&step).filter(|it| it.status != status) else {
                    return;
                };
                match &running.line {
                    Some(line) => line.set_message(inert::text(&status).into_owned()),
                    None => self.tell(step, Moment::Progress, &status, timeline.took(step)),
                }
                running.status = status;
            }
            Event::Output { line, .. } => {
                self.tell(step, Moment::Output, &printable(line), timeline.took(step));
            }
            Event::Ended { outcome, .. } => {
                timeline.end(step);
                if let Some(line) = running.remove(&step).and_then(|step| step.line) {
                    line.finish_and_clear();
                    self.lines.remove(&line);
                }
                let result = match outcome {
                    Outcome::Done => paint(ADDED, done),
                    Outcome::Unneeded => paint(FAINT, "no change after all"),
                    Outcome::Failed => paint(REMOVED, "failed"),
                    Outcome::Skipped => paint(FAINT, "skipped"),
                    Outcome::Unfinished => paint(REMOVED, "left unfinished"),
                };
                let took = timeline.took(step);
                let after = took.map(|took| format!(" after {}", brief(took))).unwrap_or_default();
                self.tell(step, Moment::End(outcome), &(result + &after), took);
            }
        }
    }

    /// Runs `work`, and meanwhile says which steps are still running if no spinner does.
    pub(crate) async fn with_heartbeat<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, mut ticks) =
            (std::pin::pin!(work), tokio::time::interval(Duration::from_secs(1)));
        loop {
            tokio::select! {
                result = &mut work => return result,
                _ = ticks.tick() => self.beat(),
            }
        }
    }

    fn beat(&self) {
        let Steps { timeline, running } = &mut *self.steps();
        for (&step, running) in running.iter_mut().filter(|(_, it)| it.line.is_none()) {
            let took = timeline.took(step).filter(|took| *took >= running.next_heartbeat);
            let Some((took, (doing, _))) = took.zip(self.verbs(step)) else { continue };
            running.next_heartbeat = took + LATER_HEARTBEATS;
            let text = format!("still {doing} after {}: {}", brief(took), running.status);
            self.tell(step, Moment::Progress, text.trim_end_matches([':', ' ']), Some(took));
        }
    }

    /// Prints a line above those of the running steps.
    pub(crate) fn say(&self, text: &str) {
        self.lines.suspend(|| note(text));
    }

    pub(crate) fn into_timeline(self) -> Timeline {
        self.steps.into_inner().unwrap_or_else(PoisonError::into_inner).timeline
    }

    fn steps(&self) -> MutexGuard<'_, Steps> {
        self.steps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` for a step that is not worth a word.
    fn verbs(&self, step: usize) -> Option<(&'static str, &'static str)> {
        Some(match self.plan.steps[step].work.as_ref()?.task {
            Task::Create => ("creating", "created"),
            Task::Update => ("updating", "updated"),
            Task::Delete => ("destroying", "destroyed"),
            Task::Forget => ("forgetting", "forgotten"),
            Task::Read => ("reading", "read"),
            Task::Verify => return None,
        })
    }

    fn tell(&self, step: usize, moment: Moment, styled: &str, took: Option<Duration>) {
        let line = format!("{}: {styled}", subject(self.plan, step));
        match self.as_json {
            true => emit(&events::step(self.plan, step, moment, &line, took)),
            false => self.say(&line),
        }
    }

    fn spinner(&self, text: String) -> Option<ProgressBar> {
        if self.lines.is_hidden() {
            return None;
        }
        let style =
            ProgressStyle::with_template("{spinner} {prefix} [{elapsed}] {wide_msg}").ok()?;
        let line = ProgressBar::new_spinner().with_style(style);
        let line = self.lines.add(line.with_prefix(inert::text(&text).into_owned()));
        line.enable_steady_tick(Duration::from_millis(120));
        Some(line)
    }
}

/// A step's address, and its phase if it has one.
pub(super) fn subject(plan: &Plan, step: usize) -> String {
    let Some(work) = &plan.steps[step].work else { return String::new() };
    let phase = work.phase.as_ref().map_or(String::new(), |phase| format!(" ({})", phase.name));
    format!("{}{phase}", plan.changes[work.change].address)
}
