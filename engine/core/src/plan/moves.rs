//! Where the state's objects belong now: `moved` blocks, and `count` coming or going.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use hullform_lang::Config;
use hullform_lang::config::{Move, Repetition};
use hullform_model::store::{Dependencies, State};
use hullform_model::{
    Diagnostic, Diagnostics, InstanceAddress, InstanceKey, Mode, ModulePath, Selector,
};

/// From the address in the state to the new one.
pub type Renames = BTreeMap<InstanceAddress, InstanceAddress>;

/// A `moved` block, with the module that holds it.
struct Statement<'a> {
    module: &'a ModulePath,
    block: &'a Move,
}

impl Statement<'_> {
    fn apply(&self, address: &InstanceAddress) -> Option<InstanceAddress> {
        let depth = self.module.steps().len();
        let is_inside = address.block.module.truncated(depth).without_keys() == *self.module;
        self.block.from.relocate(&self.block.to, depth, address).filter(|_| is_inside)
    }

    /// Where two apply to one object, the narrower goes first.
    fn narrowness(&self) -> (usize, bool, bool) {
        let from = &self.block.from;
        let depth = self.module.steps().len() + from.module.steps().len();
        (depth, from.resource.is_some(), *from.last_key() != InstanceKey::None)
    }

    fn ends(&self) -> [Selector; 2] {
        [self.block.from.below(self.module), self.block.to.below(self.module)]
    }
}

fn statements(config: &Config) -> Vec<Statement<'_>> {
    let modules = config.modules().map(|(_, called)| called);
    modules
        .flat_map(|called| {
            called.module.moves.iter().map(|block| Statement { module: &called.path, block })
        })
        .collect()
}

pub(super) fn resolve(config: &Config, state: &State, problems: &mut Diagnostics) -> Renames {
    let statements = statements(config);
    problems.extend(check_statements(config, &statements));
    let stored = state.occupied().map(|address| &address.instance);
    let mut occupied: BTreeSet<InstanceAddress> =
        stored.filter(|a| a.mode() == Mode::Managed).cloned().collect();
    let mut journeys: Vec<_> =
        occupied.iter().filter_map(|from| journey(config, &statements, from)).collect();
    // Where two end at one address, the object that was nearer is the newer one.
    journeys.sort();
    let mut renames = Renames::new();
    for (_, from, to) in journeys {
        if occupied.insert(to.clone()) {
            occupied.remove(&from);
            renames.insert(from, to);
        } else if statements.iter().any(|statement| statement.apply(&from).is_some()) {
            let warning = Diagnostic::warning("cannot move an object").about(&from);
            problems.push(
                warning.detail(format!("{to} already has one, so this one stays where it is.")),
            );
        }
    }
    renames
}

/// How many moves apply to `from`, one after another, and where they lead.
fn journey(
    config: &Config,
    statements: &[Statement<'_>],
    from: &InstanceAddress,
) -> Option<(usize, InstanceAddress, InstanceAddress)> {
    let mut unused: Vec<&Statement<'_>> = statements.iter().collect();
    unused.sort_by_key(|statement| std::cmp::Reverse(statement.narrowness()));
    let mut here = from.clone();
    while let Some((used, next)) =
        unused.iter().enumerate().find_map(|(at, s)| Some((at, s.apply(&here)?)))
    {
        unused.remove(used);
        here = next;
    }
    let here = with_implied_keys(config, statements, from, here);
    (here != *from).then(|| (statements.len() - unused.len(), from.clone(), here))
}

/// Adds or drops `[0]` for each module call and resource that has gained or lost its `count`,
/// unless a `moved` block names it or has renamed something around it.
fn with_implied_keys(
    config: &Config,
    statements: &[Statement<'_>],
    from: &InstanceAddress,
    here: InstanceAddress,
) -> InstanceAddress {
    let implied = |part: Selector, key: &InstanceKey, repetition: Option<&Repetition>| {
        let implied = match (repetition, key) {
            (Some(Repetition::Count(_)), InstanceKey::None) => InstanceKey::Index(0),
            (Some(Repetition::Once), InstanceKey::Index(0)) => InstanceKey::None,
            _ => return key.clone(),
        };
        let is_named = statements
            .iter()
            .flat_map(Statement::ends)
            .any(|end| end.with_keys([]) == part.with_keys([]));
        if is_named || !part.overlaps(&from.block) { key.clone() } else { implied }
    };
    let path = &here.block.module;
    let mut keys = Vec::new();
    for (depth, step) in path.steps().iter().enumerate() {
        let module = path.truncated(depth + 1);
        let call = config
            .module_at(&module)
            .and_then(|id| config.caller(id))
            .map(|(_, call)| &call.repetition);
        keys.push(implied(
            Selector { module, resource: None, key: InstanceKey::None },
            &step.key,
            call,
        ));
    }
    let whole = Selector::from(here.clone());
    keys.push(implied(
        whole.clone(),
        &here.key,
        config.block(&here.block).map(|block| &block.repetition),
    ));
    whole.with_keys(keys).as_instance().unwrap_or(here)
}

fn is_declared(config: &Config, Selector { module, resource, .. }: &Selector) -> bool {
    config
        .module_at(module)
        .is_some_and(|id| resource.as_ref().is_none_or(|r| config.resource(id, r).is_some()))
}

fn check_statements(config: &Config, statements: &[Statement<'_>]) -> Diagnostics {
    let mut problems = Diagnostics::new();
    let (mut by_source, mut by_destination) = (BTreeMap::new(), BTreeMap::new());
    for statement in statements {
        let ([from, to], span) = (statement.ends(), statement.block.span);
        let onward = by_source.entry(from.clone()).or_insert((to.clone(), span)).clone();
        let back = by_destination.entry(to.clone()).or_insert((from.clone(), span)).clone();
        if let Some((_, other)) =
            [(onward.0 != to, onward.1), (back.0 != from, back.1)].into_iter().find(|x| x.0)
        {
            let error = Diagnostic::error("ambiguous `moved` blocks")
                .at(span)
                .related(other, "the other one");
            problems.push(
                error.detail("An object moves to one place, and each place takes one object."),
            );
        }
    }
    for (start, (_, span)) in &by_source {
        let chain =
            std::iter::successors(Some(start), |from| by_source.get(*from).map(|(to, _)| to));
        if chain.skip(1).take(by_source.len()).any(|reached| reached == start) {
            problems.push(Diagnostic::error("`moved` blocks form a cycle").at(*span));
        }
    }
    for (_, called) in config.modules() {
        for removal in &called.module.removals {
            let from = removal.from.below(&called.path);
            if is_declared(config, &from) {
                let error = Diagnostic::error("removed object is still declared").at(removal.span);
                problems.push(error.hint(format!("delete the block of {from}")));
            }
        }
    }
    problems
}

/// An error for each `moved` block whose `from` the configuration still has.
pub(super) fn check_left_behind(
    config: &Config,
    desired: &HashSet<InstanceAddress>,
) -> Diagnostics {
    let statements = statements(config);
    let contradicted = statements.iter().filter(|statement| {
        let [from, to] = statement.ends();
        let is_whole = from == from.with_keys([]) && *to.last_key() == InstanceKey::None;
        (is_whole && is_declared(config, &from))
            || desired.iter().any(|address| statement.apply(address).is_some())
    });
    let error = |statement: &Statement<'_>| {
        Diagnostic::error("moved object is still declared")
            .detail(format!("The configuration still has {}.", statement.ends()[0]))
            .hint("rename its block, or delete the `moved` block")
            .at(statement.block.span)
    };
    contradicted.map(error).collect()
}

/// Points stored dependencies at where their objects went. A block may have been split, so the
/// old one stays, unless it is empty and would come to cover its module's new siblings.
pub(crate) fn follow(renames: &Renames, state: &State, dependencies: &mut Dependencies) {
    if renames.is_empty() {
        return;
    }
    let mut blocks: BTreeSet<_> = dependencies.written.iter().cloned().collect();
    for block in &dependencies.written {
        let moved = renames
            .range(block.instance(InstanceKey::None)..)
            .take_while(|(from, _)| from.block == *block);
        blocks.extend(moved.clone().map(|(_, to)| to.block.clone()));
        let stays = |it: &InstanceAddress| it.block == *block && !renames.contains_key(it);
        if moved.clone().any(|(_, to)| to.block != *block && block.covers(&to.block))
            && !state.occupied().any(|address| stays(&address.instance))
        {
            blocks.remove(block);
        }
        if block.module.steps().iter().any(|step| step.key == InstanceKey::None) {
            let covered = renames
                .iter()
                .filter(|(from, _)| from.block != *block && block.covers(&from.block));
            blocks.extend(covered.map(|(_, to)| to.block.clone()));
        }
    }
    dependencies.written = blocks.into_iter().collect();
    for edge in &mut dependencies.inferred {
        if let Some(to) = renames.get(&edge.after) {
            edge.after = to.clone();
        }
    }
}
