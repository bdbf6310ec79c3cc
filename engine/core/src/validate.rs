//! Finding mistakes with no state, no credentials and no variables.

use hullform_lang::config::{Item, Node};
use hullform_lang::{Stage, World};
use hullform_model::{Diagnostic, Diagnostics, ModulePath, Value};

use crate::site::Site;
use crate::{Project, Variables, provision};

/// Everything that is wrong whatever the variables and the state turn out to be.
pub fn validate(project: &Project) -> Diagnostics {
    let (setting, variables) = (project.setting(Stage::Validate, None), Variables::new());
    let world = project.world(&setting, &variables);
    let mut problems = project.problems.clone();
    let blocks = project.config.root().resources.iter();
    for (resource, block) in blocks.filter(|(_, it)| it.is_unwritten && !project.is_generating) {
        problems.push(
            Diagnostic::error("import target is not declared")
                .detail(format!("There is no block for {resource}."))
                .hint("write one, or have it written with `plan -generate-config-out=FILE`")
                .at(block.span),
        );
    }
    for node in &project.graph.nodes {
        for path in world.module_instances(node.module) {
            problems.extend(inspect(&world, node, &path));
        }
    }
    problems.sorted()
}

/// Evaluates one declaration for its errors, and leaves the values of resources unknown.
pub(crate) fn inspect(world: &World<'_>, node: &Node, path: &ModulePath) -> Diagnostics {
    let mut problems = Diagnostics::new();
    let module = &world.config[node.module].module;
    match &node.item {
        Item::Variable(_) | Item::Local(_) | Item::Output(_) => {
            drop(problems.keep(world.settle(node, path)))
        }
        Item::Call(_) => drop(problems.keep(world.expansion(node, path))),
        Item::Provider(name) => {
            if let Some(provider) = problems.keep(world.config.providers.named(&name.name)) {
                let scope = world.scope(node.module, path);
                problems.keep(
                    scope.arguments(&module.providers[name].arguments, &provider.schema().config),
                );
            }
        }
        Item::Resource(resource) => {
            let site = Site::new(world.config, &path.block(resource.clone()));
            let site = site.filter(|site| !site.block.is_unwritten);
            if let Some((site, expansion)) = site.zip(problems.keep(world.expansion(node, path))) {
                for key in expansion.keys() {
                    let scope = world.scope(node.module, path).within(expansion.instance(&key));
                    let (lifecycle, this) =
                        (&site.block.lifecycle, Value::unknown(site.block.ty.clone()));
                    problems.extend(scope.check(&lifecycle.preconditions, None));
                    let own = scope.clone().of(this);
                    problems.extend(own.check(&lifecycle.postconditions, None));
                    for provisioner in &site.block.provisioners {
                        problems.keep(provision::arguments(provisioner, &own));
                    }
                    site.configuration(&scope, &mut problems);
                }
            }
        }
        Item::Check(name) => problems
            .extend(world.scope(node.module, path).check(&module.checks[name].assertions, None)),
        Item::Completion => {}
    }
    problems
}

/// The assertions of a `check` block, where one that is false only warns.
pub(crate) fn assertions(world: &World<'_>, node: &Node, path: &ModulePath) -> Diagnostics {
    let Item::Check(name) = &node.item else { return Diagnostics::new() };
    let assertions = &world.config[node.module].module.checks[name].assertions;
    world
        .scope(node.module, path)
        .check(assertions, Some(&Diagnostic::warning(format!("check `{name}` failed"))))
}
