//! Making a plan. Nothing here writes, to the state or to any remote system.
//!
//! The declarations are visited in dependency order, in parallel. Each resource is expanded,
//! refreshed and diffed, which gives a [`Draft`] for every object. Pure functions then link the
//! drafts, check them together, and order them into steps.

mod claims;
mod commands;
mod data;
mod imports;
mod inherited;
mod link;
mod losses;
mod managed;
pub(crate) mod moves;
mod order;
mod orphans;
mod outputs;
mod reach;
pub mod reasons;
pub(crate) mod recover;
mod refresh;
mod review;
mod step_graph;
mod survey;
pub(crate) mod unwritten;
mod walk;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::num::NonZeroUsize;
use std::rc::Rc;

use foldhash::HashMap;
use hullform_lang::config::{Item, Node};
use hullform_lang::{Dependency, Setting, Stage, Trail, World};
use hullform_model::plan::{Change, Goal, Plan};
use hullform_model::provider::{Facts, Links, Phase};
use hullform_model::secrets::Secrets;
use hullform_model::store::{Dependencies, Intent, State};
use hullform_model::{
    BlockAddress, Diagnostic, Diagnostics, InstanceAddress, ObjectAddress, ProviderAddress,
    Selector, Value,
};

use self::losses::SweptAlong;
use self::reach::Reach;
use self::refresh::Prior;
pub use self::survey::{Authors, Survey, survey};
use crate::secrets::scrub_change;
use crate::sessions::Sessions;
use crate::slots::Slots;
use crate::{Project, Variables, validate};

#[derive(Clone, Debug)]
pub struct PlanOptions {
    pub goal: Goal,
    /// Whether to read the objects, or to trust the state.
    pub refresh: bool,
    /// No credentials and no network. Implies no refresh, and leaves data sources unknown.
    pub offline: bool,
    pub targets: Vec<Selector>,
    pub replace: Vec<InstanceAddress>,
    /// How many calls to providers may be under way.
    pub parallelism: NonZeroUsize,
    /// Whether to work out [`Plan::basis`].
    pub gives_basis: bool,
    /// Now, in RFC 3339.
    pub time: String,
}

/// A plan, unless there is an error among the diagnostics.
pub async fn plan(
    project: &Project,
    variables: &Variables,
    state: &State,
    options: &PlanOptions,
) -> (Option<Plan>, Diagnostics) {
    // That an object goes with its holder shows only once everything is linked. Replacing it
    // changes what depends on it, so the plan is then made again.
    let mut swept = SweptAlong::new();
    loop {
        let extras = Extras { swept: &swept, also_open: None, despite_errors: false };
        let (assembled, problems) =
            with_planner(project, variables, state, options, extras, async |planner| {
                planner.collect_leftovers().await;
                planner.plan_orphans().await;
                planner.assemble(variables).await
            })
            .await;
        match assembled {
            Some((_, more)) if more.keys().any(|address| !swept.contains_key(address)) => {
                swept.extend(more)
            }
            other => return (other.map(|(plan, _)| plan), problems),
        }
    }
}

/// Values that the state does not hold whole.
pub struct Observed {
    pub outputs: BTreeMap<String, Value>,
    /// The instance that was asked for, with its transient attributes.
    pub object: Option<Value>,
}

/// Evaluates the configuration over the state as it is, fetching transient values.
pub async fn observe(
    project: &Project,
    variables: &Variables,
    state: &State,
    options: &PlanOptions,
    object: Option<&InstanceAddress>,
) -> (Option<Observed>, Diagnostics) {
    let targets = object.into_iter().cloned().map(Selector::from).collect();
    let options = PlanOptions { goal: Goal::Refresh, refresh: false, targets, ..options.clone() };
    let extras = Extras { swept: &SweptAlong::new(), also_open: object, despite_errors: false };
    with_planner(project, variables, state, &options, extras, async |planner| {
        let object = object
            .and_then(|address| planner.priors.borrow().get(&address.current())?.exposed.clone());
        Ok(Observed { outputs: planner.outputs.take(), object })
    })
    .await
}

struct Extras<'a> {
    swept: &'a SweptAlong,
    /// An instance whose transient attributes are fetched though no expression reads them.
    also_open: Option<&'a InstanceAddress>,
    /// Finish, and give the result, even after an error.
    despite_errors: bool,
}

/// Visits the configuration, and calls `finish` if that found no error.
async fn with_planner<T>(
    project: &Project,
    variables: &Variables,
    state: &State,
    options: &PlanOptions,
    Extras { swept, also_open, despite_errors }: Extras<'_>,
    finish: impl AsyncFnOnce(&Planner<'_>) -> Result<T, Diagnostics>,
) -> (Option<T>, Diagnostics) {
    let prior_setting = project.setting(Stage::Plan, Some(&options.time));
    let trail = options.gives_basis.then(Trail::default);
    let setting = Setting { trail, ..project.setting(Stage::Plan, Some(&options.time)) };
    let (world, prior_world) =
        (project.world(&setting, variables), project.world(&prior_setting, variables));
    let (objects, mut problems) =
        refresh::decode_during(&project.config.providers, state, || validate(project));
    if project.config.root().is_blank && options.goal != Goal::Destroy {
        let error = Diagnostic::error("no configuration files")
            .detail("This folder has no .tf, .tf.json or .hcl file.");
        problems.push(error.hint(
            "change to the configuration's folder; to delete everything, run `hullform destroy`",
        ));
    }
    let reach = Reach::new(project, options);
    let renames = moves::resolve(&project.config, state, &mut problems);
    let intents = recover::relocated(state, &renames);
    let priors =
        refresh::load(project, state, objects, &renames, &reach, &prior_world, &mut problems);
    let planner = Planner {
        project,
        state,
        options,
        swept,
        also_open,
        trail: setting.trail.as_ref(),
        world: &world,
        prior_world: &prior_world,
        sessions: Sessions::desired(&world, options.offline),
        prior_sessions: Sessions::prior(&prior_world),
        existing_sessions: RefCell::default(),
        slots: Slots::new(options.parallelism.get()),
        created_first: created_first(project, &reach),
        reach,
        priors: RefCell::new(priors),
        intents,
        resumed: RefCell::default(),
        settled: RefCell::default(),
        desired: RefCell::default(),
        drafts: RefCell::default(),
        replaced: RefCell::default(),
        gone: RefCell::default(),
        populated: RefCell::default(),
        passed_on: RefCell::default(),
        outputs: RefCell::default(),
        problems: RefCell::new(problems),
    };
    planner.walk().await;
    let may_go_on = |problems: &Diagnostics| despite_errors || !problems.has_errors();
    let is_sound = may_go_on(&planner.problems.borrow());
    let result = if is_sound { Some(finish(&planner).await) } else { None };
    let mut problems = planner.problems.take();
    let result = result.and_then(|result| problems.keep(result)).filter(|_| may_go_on(&problems));
    (result, problems.sorted())
}

/// `create_before_destroy` spreads to all that such a resource depends on: otherwise its old
/// object would have to be deleted both before and after theirs.
fn created_first(project: &Project, reach: &Reach<'_>) -> HashSet<Node> {
    let asks = |node: &Node| match &node.item {
        Item::Resource(resource) if reach.visits(node) => {
            project.config[node.module].module.resources[resource].lifecycle.create_before_destroy
        }
        _ => false,
    };
    let mut nodes = project.graph.required_by(asks);
    nodes.extend(project.graph.nodes.iter().filter(|node| asks(node)).cloned());
    nodes
}

struct Planner<'a> {
    project: &'a Project,
    state: &'a State,
    options: &'a PlanOptions,
    swept: &'a SweptAlong,
    also_open: Option<&'a InstanceAddress>,
    trail: Option<&'a Trail>,
    /// The values that resources will have.
    world: &'a World<'a>,
    /// The values that they have now.
    prior_world: &'a World<'a>,
    sessions: Sessions<'a>,
    prior_sessions: Sessions<'a>,
    /// For each provider, whether existing objects are read through its prior session.
    existing_sessions: RefCell<HashMap<ProviderAddress, bool>>,
    slots: Slots,
    reach: Reach<'a>,
    created_first: HashSet<Node>,
    /// The state's objects, at the addresses that they are moving to.
    priors: RefCell<BTreeMap<ObjectAddress, Prior>>,
    /// The unfinished steps, likewise.
    intents: BTreeMap<ObjectAddress, Intent>,
    /// The unfinished creates that a change goes on with.
    resumed: RefCell<HashSet<ObjectAddress>>,
    /// Those that left nothing, or something that is now among the priors.
    settled: RefCell<HashSet<ObjectAddress>>,
    /// Every instance that the configuration asks for.
    desired: RefCell<HashSet<InstanceAddress>>,
    drafts: RefCell<BTreeMap<ObjectAddress, Box<Draft>>>,
    /// The remote identities of the objects that are to be replaced.
    replaced: RefCell<HashSet<String>>,
    /// The remote identities of the managed objects that the refresh found gone.
    gone: RefCell<HashSet<String>>,
    /// The blocks that will have a managed object.
    populated: RefCell<HashSet<BlockAddress>>,
    /// The dependencies of blocks that leave no managed object to hold them.
    passed_on: RefCell<HashMap<BlockAddress, Rc<BTreeSet<Dependency>>>>,
    outputs: RefCell<BTreeMap<String, Value>>,
    problems: RefCell<Diagnostics>,
}

/// A change, with what is needed to order it.
struct Draft {
    change: Change,
    /// What its configuration waits for.
    waits_for: Rc<BTreeSet<Dependency>>,
    /// What the state says that the existing object depends on.
    stored_dependencies: Option<Dependencies>,
    links: Links,
    facts: Facts,
    phases: Vec<Phase>,
    /// The remote identity of the object that will exist, and of the one that does.
    identity: Option<String>,
    prior_identity: Option<String>,
    /// What the provider says that replacing the object destroys.
    loss: Option<String>,
    has_conditions: bool,
    /// All that is known of the commands that it runs, and not secret.
    commands: Vec<String>,
}

impl Draft {
    /// Which remote object a change is made to, unless that is a secret or not known yet.
    fn place(&self) -> Option<String> {
        let Change { address, before, after, .. } = &self.change;
        let identity = self.identity.as_ref().or(self.prior_identity.as_ref())?;
        let is_shown = self.change.is_visible() && !Secrets::of([before, after]).are_in(identity);
        is_shown.then(|| format!("{address} {identity}"))
    }

    fn new(change: Change) -> Self {
        Self {
            change,
            waits_for: Rc::default(),
            stored_dependencies: None,
            links: Links::default(),
            facts: Facts::default(),
            phases: Vec::new(),
            identity: None,
            prior_identity: None,
            loss: None,
            has_conditions: false,
            commands: Vec::new(),
        }
    }
}

impl Planner<'_> {
    fn report(&self, problems: impl Into<Diagnostics>) {
        self.problems.borrow_mut().extend(problems.into());
    }

    /// Runs a call to a provider, within the limit on parallel calls.
    async fn limited<T>(&self, call: impl Future<Output = T>) -> T {
        let _slot = self.slots.take(0).await;
        call.await
    }

    fn add(&self, draft: Draft) {
        self.drafts.borrow_mut().insert(draft.change.address.clone(), Box::new(draft));
    }

    async fn assemble(&self, variables: &Variables) -> Result<(Plan, SweptAlong), Diagnostics> {
        let mut drafts: Vec<Draft> = self.drafts.take().into_values().map(|it| *it).collect();
        self.report(moves::check_left_behind(&self.project.config, &self.desired.borrow()));
        self.report(self.unused_requests(&drafts));
        claims::check(&self.project.config, &drafts)?;
        let forecast = self.review(&mut drafts).await;
        let (steps, inferred) = order::steps(&drafts, link::infer(&drafts))?;
        let is_partial = !self.options.targets.is_empty() || self.options.goal != Goal::Converge;
        link::record(&mut drafts, inferred, is_partial);
        losses::mark_renamed(&mut drafts);
        let commands = drafts.iter().flat_map(|draft| draft.commands.iter().cloned());
        let unseen = drafts.iter().filter_map(Draft::place).chain(commands);
        let basis = self.trail.map(|trail| trail.digest(unseen));
        let mut changes: Vec<Change> = drafts.into_iter().map(|draft| draft.change).collect();
        changes.iter_mut().for_each(scrub_change);
        let swept = self.losses(&changes)?;
        let (refreshed, drift) = self.refreshed(&changes)?;
        self.report_unfinished();
        let plan = Plan {
            goal: self.options.goal,
            offline: self.options.offline,
            targeted: !self.options.targets.is_empty(),
            environment: None,
            state: self.state.version.clone(),
            time: self.options.time.clone(),
            variables: variables.clone(),
            files: self.project.files.snapshot(),
            refreshed,
            drift,
            outputs: self.output_changes()?,
            changes,
            steps,
            forecast,
            basis,
            digest: None,
        };
        Ok((plan, swept))
    }

    /// Warnings for each `-target` and `-replace` that names nothing.
    fn unused_requests(&self, drafts: &[Draft]) -> Diagnostics {
        let addresses = || drafts.iter().map(|draft| &draft.change.address.instance);
        let targets =
            self.options.targets.iter().filter(|target| !addresses().any(|a| target.contains(a)));
        let replaced =
            self.options.replace.iter().filter(|asked| !addresses().any(|a| a == *asked));
        let unused = targets
            .map(|t| format!("-target={t}"))
            .chain(replaced.map(|r| format!("-replace={r}")));
        unused.map(|flag| Diagnostic::warning(format!("{flag} matches no instance"))).collect()
    }
}
