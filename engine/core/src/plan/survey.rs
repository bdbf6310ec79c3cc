//! Comparing what exists with what the state recorded. The files only say how to reach it.

use std::collections::BTreeMap;

use futures::future::join_all;
use hullform_model::plan::{Drift, Goal};
use hullform_model::provider::{Author, Leftover, Object, Part, PartAction};
use hullform_model::store::State;
use hullform_model::{Diagnostic, Diagnostics, Mode, ObjectAddress, Path};

use super::refresh::Prior;
use super::{Extras, PlanOptions, Planner, SweptAlong, with_planner};
use crate::{Project, Variables, drift, validate};

/// Who has written to which places in an object's value, where its system knows.
pub type Authors = BTreeMap<ObjectAddress, Vec<(Path, Author)>>;

#[derive(Debug, Default)]
pub struct Survey {
    /// How many objects were read.
    pub checked: usize,
    pub drift: Vec<Drift>,
    pub authors: Authors,
    /// How many findings `ignore_drift` has kept out of `drift`.
    pub ignored: usize,
    /// What could not be looked at in objects that were read, each completing "not checked: …".
    pub unchecked: Vec<(ObjectAddress, String)>,
    /// The objects that could not be read. The diagnostics say why.
    pub unread: Vec<ObjectAddress>,
}

/// Reads every managed object that can be read. There is no survey if the files have an error.
pub async fn survey(
    project: &Project,
    variables: &Variables,
    state: &State,
    options: &PlanOptions,
) -> (Option<Survey>, Diagnostics) {
    let mut problems = validate(project);
    if !state.occupied().any(is_managed) {
        let error = Diagnostic::error("nothing to check").detail("The state has no objects.");
        problems.push(error.hint("run it where the state of the last apply is"));
    }
    if problems.has_errors() {
        return (None, problems.sorted());
    }
    // Like a destroy, it needs nothing from the configuration but its providers.
    let options = PlanOptions { goal: Goal::Destroy, refresh: true, ..options.clone() };
    let extras = Extras { swept: &SweptAlong::new(), also_open: None, despite_errors: true };
    with_planner(project, variables, state, &options, extras, async |planner| {
        Ok(planner.survey().await)
    })
    .await
}

fn is_managed(address: &ObjectAddress) -> bool {
    address.instance.mode() == Mode::Managed
}

impl Planner<'_> {
    async fn survey(&self) -> Survey {
        let stored: Vec<_> =
            self.priors.borrow().keys().filter(|a| is_managed(a)).cloned().collect();
        let outcomes = join_all(stored.iter().map(|address| self.refresh(address))).await;
        let (mut survey, mut read) = (Survey::default(), Vec::new());
        for (address, outcome) in stored.into_iter().zip(outcomes) {
            match outcome {
                Ok(_) => read.push(address),
                Err(problems) => {
                    self.report(problems);
                    survey.unread.push(address);
                }
            }
        }
        let mut abandoned = self.abandoned(&read, &mut survey.unchecked).await;
        for address in read {
            let left = abandoned.remove(&address).unwrap_or_default();
            self.examine(address, left, &mut survey);
        }
        let outcomes = join_all(self.intents.keys().map(|address| self.untracked(address))).await;
        for (address, outcome) in self.intents.keys().zip(outcomes) {
            match outcome {
                Ok(found) => survey.drift.extend(found.inspect(|_| survey.checked += 1)),
                Err(problems) => {
                    self.report(problems);
                    survey.unread.push(address.clone());
                }
            }
        }
        survey
    }

    /// Adds what was read of an object, and the machines that were `left` in it.
    fn examine(&self, address: ObjectAddress, left: Vec<Part>, survey: &mut Survey) {
        let (config, prior) = (&self.project.config, &self.priors.borrow()[&address]);
        survey.checked += 1;
        if prior.standing.caveats.inherited {
            let text = "what Terraform's state left blank, until an apply has recorded the object";
            survey.unchecked.push((address.clone(), text.to_owned()));
        }
        if let Some(Object { findings, .. }) = &prior.object {
            let unchecked = findings.unchecked.iter();
            survey.unchecked.extend(unchecked.map(|text| (address.clone(), text.clone())));
            survey.authors.insert(address.clone(), findings.authors.clone());
        }
        let unchanged = || {
            let value = &prior.object.as_ref()?.value;
            let (address, provider) = (address.clone(), prior.standing.provider.clone());
            let (before, after) = (value.clone(), Some(value.clone()));
            Some(Drift { address, provider, before, after, parts: Vec::new() })
        };
        let Some(mut found) = prior.drift(&address).or_else(unchanged) else { return };
        found.parts.extend(left);
        let block = config.block(&address.instance.block);
        let rules = block.map_or(&[][..], |block| &block.lifecycle.ignore_drift);
        let count = |found: &Drift| drift::count(found, &config.providers);
        let (all, kept) = (count(&found), drift::unignored(found, rules, &config.providers));
        survey.ignored += all.saturating_sub(kept.as_ref().map_or(0, count));
        survey.drift.extend(kept);
    }

    /// Asks each host for the machines that have lost their owner. They are listed under the
    /// host's own object if the state has that, and else under the first object in it.
    async fn abandoned(
        &self,
        read: &[ObjectAddress],
        unchecked: &mut Vec<(ObjectAddress, String)>,
    ) -> BTreeMap<ObjectAddress, Vec<Part>> {
        let priors = self.priors.borrow().clone();
        let (mut hosts, mut tracked) = (BTreeMap::new(), BTreeMap::new());
        for address in read {
            let Prior { object: Some(object), standing, .. } = &priors[address] else { continue };
            tracked.extend(object.identity.as_ref().map(|identity| (identity, address)));
            if let Some(target) = &object.target {
                hosts.entry(&target.host).or_insert((address, object, standing));
            }
        }
        let outcomes = join_all(hosts.values().map(async |(_, object, standing)| {
            let session = self.session_for_existing(standing, None).await?;
            Ok::<_, Diagnostics>(self.limited(session.abandoned(object)).await?)
        }));
        let mut found = BTreeMap::new();
        for ((host, (first, ..)), outcome) in hosts.iter().zip(outcomes.await) {
            let address = (*tracked.get(host).unwrap_or(first)).clone();
            match outcome {
                // An owner that the state still has lists its own remains.
                Ok(left) => {
                    let left = left.into_iter().filter(|it| !tracked.contains_key(&it.owner));
                    found.insert(address, left.map(|it| it.part).collect());
                }
                Err(problems) => unchecked.extend(problems.iter().map(|problem| {
                    let why = format!("{}: {}", problem.summary, problem.detail);
                    (address.clone(), format!("machines left behind, as {why}"))
                })),
            }
        }
        found
    }

    /// An object that exists, and may be billed, though no apply has recorded it.
    async fn untracked(&self, address: &ObjectAddress) -> Result<Option<Drift>, Diagnostics> {
        let instance = &address.instance;
        let Some(begun) = self.begun(address)? else {
            let error = Diagnostic::error("a create is unfinished").about(address);
            return match self.intents[address].may_have_created() {
                true => Err(error.hint("if no apply is running, apply again").into()),
                false => Ok(None),
            };
        };
        let Leftover::Ours(object) = self.look_at(instance, &begun, false).await? else {
            return Ok(None);
        };
        let value = object.value;
        let part = Part::new(PartAction::Create, "the object")
            .summarised("an apply made it, and is still running or was cut short");
        Ok(Some(Drift {
            address: address.clone(),
            provider: begun.standing.provider,
            before: value.clone(),
            after: Some(value),
            parts: vec![part],
        }))
    }
}
