//! How the declarations of all modules depend on each other.

use std::sync::Arc;

use hullform_model::{Diagnostic, Mode, Resource, Span, Type};

use super::reader::Problems;
use super::{Config, ModuleCall, ModuleId, ProviderName, ResourceBlock};
use crate::{Reference, Referent};

/// One declaration, for every instance of its module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub module: ModuleId,
    pub item: Item,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Variable(Arc<str>),
    Local(Arc<str>),
    Provider(ProviderName),
    Resource(Resource),
    /// Deciding the instances of a called module. Everything in that module comes after it.
    Call(Arc<str>),
    Output(Arc<str>),
    Check(Arc<str>),
    /// The module as a whole. It comes after all of its resources, outputs and modules.
    Completion,
}

/// An edge to what must come first.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub node: Node,
    /// The one attribute of a resource that is read, if not all of it is.
    pub attribute: Option<Arc<str>>,
    /// Whether a value is read at all.
    pub reads: bool,
    /// The reference, if the edge is written.
    pub span: Option<Span>,
}

impl Requirement {
    fn implied(module: ModuleId, item: Item) -> Self {
        Self { node: Node { module, item }, attribute: None, reads: false, span: None }
    }
}

impl Config {
    /// Every node, in a stable order.
    pub fn nodes(&self) -> Vec<Node> {
        let mut nodes = Vec::new();
        for (id, called) in self.modules() {
            let module = &called.module;
            let items = (module.variables.keys().cloned().map(Item::Variable))
                .chain(module.locals.keys().cloned().map(Item::Local))
                .chain(module.providers.keys().cloned().map(Item::Provider))
                .chain(module.resources.keys().cloned().map(Item::Resource))
                .chain(module.calls.keys().cloned().map(Item::Call))
                .chain(module.outputs.keys().cloned().map(Item::Output))
                .chain(module.checks.keys().cloned().map(Item::Check))
                .chain(called.parent.map(|_| Item::Completion));
            nodes.extend(items.map(|item| Node { module: id, item }));
        }
        nodes
    }

    /// A node's name as a reference from the root would spell it.
    pub fn describe(&self, node: &Node) -> String {
        let path = &self[node.module].path;
        let name = match &node.item {
            Item::Variable(name) => format!("var.{name}"),
            Item::Local(name) => format!("local.{name}"),
            Item::Provider(name) => format!("provider.{name}"),
            Item::Resource(resource) => resource.to_string(),
            Item::Call(name) => format!("module.{name}"),
            Item::Output(name) => format!("output.{name}"),
            Item::Check(name) => format!("check.{name}"),
            Item::Completion => return path.to_string(),
        };
        if path.is_root() { name } else { format!("{path}.{name}") }
    }

    pub fn requirements(&self, node: &Node) -> Vec<Requirement> {
        let (id, module) = (node.module, &self[node.module].module);
        let mut found = Vec::new();
        for (within, references) in self.references_of(node) {
            found.extend(
                references.iter().flat_map(|reference| self.required_by(within, reference)),
            );
        }
        if let (Some(parent), Some(call)) = (self[id].parent, self[id].path.steps().last()) {
            found.push(Requirement::implied(parent, Item::Call(call.name.clone())));
        }
        let provider = |name: &ProviderName| {
            let (Node { module, item }, _) = self.provider_block(&self.provider_for(id, name)?)?;
            Some(Requirement::implied(module, item))
        };
        match &node.item {
            Item::Resource(resource) => {
                found.extend(module.resources[resource].provider.iter().flat_map(provider))
            }
            Item::Provider(name) => {
                found.extend(module.providers[name].borrows.iter().flat_map(provider))
            }
            Item::Completion => {
                let items = (module.resources.keys().cloned().map(Item::Resource))
                    .chain(module.outputs.keys().cloned().map(Item::Output));
                found.extend(items.map(|item| Requirement::implied(id, item)));
                found.extend(
                    self[id]
                        .children
                        .values()
                        .map(|id| Requirement::implied(*id, Item::Completion)),
                );
            }
            _ => {}
        }
        found
    }

    /// The references that a node makes, each list with the module whose names it uses.
    fn references_of(&self, node: &Node) -> Vec<(ModuleId, &[Reference])> {
        let (id, module) = (node.module, &self[node.module].module);
        let mut lists: Vec<(ModuleId, &[Reference])> = Vec::new();
        let own: &[Reference] = match &node.item {
            Item::Variable(name) => {
                let given = self
                    .caller(id)
                    .and_then(|(parent, call)| Some((parent, call.arguments.get(name)?)));
                lists.extend(
                    given.map(|(parent, argument)| (parent, argument.references.as_slice())),
                );
                &module.variables[name].references
            }
            Item::Resource(resource) => {
                let block = self[id].path.block(resource.clone());
                let imports =
                    self.root().imports.iter().filter(|import| import.to.overlaps(&block));
                lists.extend(imports.map(|import| (ModuleId::ROOT, import.references.as_slice())));
                &module.resources[resource].references
            }
            Item::Local(name) => &module.locals[name].references,
            Item::Provider(name) => &module.providers[name].references,
            Item::Call(name) => &module.calls[name].references,
            Item::Output(name) => &module.outputs[name].references,
            Item::Check(name) => &module.checks[name].references,
            Item::Completion => &[],
        };
        lists.push((id, own));
        lists
    }

    /// The node that a reference in module `id` waits for, if it names one that is declared.
    pub(crate) fn required_by(&self, id: ModuleId, reference: &Reference) -> Option<Requirement> {
        let module = &self[id].module;
        let mut attribute = None;
        let (module, item) = match &reference.referent {
            Referent::Variable(name) if module.variables.contains_key(name) => {
                (id, Item::Variable(name.clone()))
            }
            Referent::Local(name) if module.locals.contains_key(name) => {
                (id, Item::Local(name.clone()))
            }
            Referent::Resource(resource) => {
                attribute = reference
                    .attribute(module.resources.get(resource)?.repetition.is_keyed())
                    .cloned();
                (id, Item::Resource(resource.clone()))
            }
            // Waiting for the one output that is read lets two modules feed each other.
            Referent::Module(name) => {
                let child = self.child(id, name)?;
                let output = reference.attribute(module.calls[name].repetition.is_keyed());
                let output =
                    output.filter(|output| self[child].module.outputs.contains_key(*output));
                (child, output.cloned().map_or(Item::Completion, Item::Output))
            }
            _ => return None,
        };
        Some(Requirement {
            node: Node { module, item },
            attribute,
            reads: !reference.orders_only,
            span: Some(reference.span),
        })
    }

    /// Checks everything that one declaration says of another.
    pub(super) fn check_links(&self, problems: &Problems) {
        for node in self.nodes() {
            for (id, references) in self.references_of(&node) {
                for reference in references.iter().filter(|_| !self[id].module.incomplete) {
                    problems.keep(
                        self.check_reference(id, reference)
                            .map_err(|error| error.at(reference.span)),
                    );
                }
            }
            if let Item::Resource(resource) = &node.item
                && let block = &self[node.module].module.resources[resource]
                && let Some(name) = &block.provider
                && self.provider_for(node.module, name).is_none()
            {
                problems.push(missing_provider(name).at(block.span));
            }
        }
        for (id, _) in self.modules() {
            if let Some((parent, call)) = self.caller(id) {
                self.check_call(parent, call, id, problems);
            }
        }
        for import in self.root().imports.iter().filter(|_| !self.root().incomplete) {
            if import.to.as_instance().is_none_or(|to| self.block(&to.block).is_none()) {
                let error = Diagnostic::error("import target is not declared").at(import.span);
                problems.push(error.detail(format!("There is no block for {}.", import.to)));
            }
        }
    }

    fn check_reference(&self, id: ModuleId, reference: &Reference) -> Result<(), Diagnostic> {
        fn declared<S: AsRef<str>>(
            what: &str,
            name: &str,
            names: impl Iterator<Item = S>,
        ) -> Diagnostic {
            Diagnostic::error(format!("reference to undeclared {what}"))
                .detail(format!("There is no {what} `{name}`."))
                .hint("declare it, or correct the name")
                .suggest(name, names)
        }
        let module = &self[id].module;
        Err(match &reference.referent {
            Referent::Variable(name) if !module.variables.contains_key(name) => {
                declared("variable", name, module.variables.keys())
            }
            Referent::Local(name) if !module.locals.contains_key(name) => {
                declared("local value", name, module.locals.keys())
            }
            Referent::Resource(resource) if !module.resources.contains_key(resource) => {
                let what = if resource.mode == Mode::Data { "data source" } else { "resource" };
                declared(
                    what,
                    &resource.to_string(),
                    module.resources.keys().map(Resource::to_string),
                )
            }
            Referent::Resource(resource) => {
                return check_attribute(&module.resources[resource], reference);
            }
            Referent::Module(name) if !module.calls.contains_key(name) => {
                declared("module", name, module.calls.keys())
            }
            _ => return Ok(()),
        })
    }

    fn check_call(&self, parent: ModuleId, call: &ModuleCall, id: ModuleId, problems: &Problems) {
        let module = &self[id].module;
        for (name, argument) in call.arguments.iter().filter(|_| !module.incomplete) {
            if !module.variables.contains_key(name) {
                let error = Diagnostic::error("unsupported argument").at(argument.span);
                let error = error.detail(format!("The module has no variable `{name}`."));
                problems.push(error.suggest(name, module.variables.keys()));
            }
        }
        for (name, variable) in &module.variables {
            if variable.default.is_none() && !call.arguments.contains_key(name) {
                let error = Diagnostic::error("missing required argument").at(call.span);
                let error = error.detail(format!("The module's variable `{name}` has no default."));
                problems.push(error.related(variable.span, "declared here"));
            }
        }
        for passed in
            call.providers.values().filter(|name| self.provider_for(parent, name).is_none())
        {
            problems.push(missing_provider(passed).at(call.span));
        }
        let mut calls = std::iter::successors(self.caller(id), |(parent, _)| self.caller(*parent));
        if let Some(span) = module.providers.values().find_map(|block| block.span)
            && let Some((_, repeated)) = calls.find(|(_, call)| call.repetition.is_keyed())
        {
            let error = Diagnostic::error("provider block in a repeated module").at(span);
            let error = error.related(repeated.span, "this call has `count` or `for_each`");
            problems.push(error.hint("move it to the root module, and pass it with `providers`"));
        }
        for import in &module.imports {
            problems
                .push(Diagnostic::error("`import` block outside the root module").at(import.span));
        }
    }
}

/// Checked without evaluating, so that neither `try` nor an untaken branch hides a slip.
fn check_attribute(block: &ResourceBlock, reference: &Reference) -> Result<(), Diagnostic> {
    if reference.is_dotted && block.repetition.is_keyed() {
        let error = Diagnostic::error("missing instance key")
            .detail("This block has `count` or `for_each`.");
        return Err(error.hint(
            "pick an instance, as in [0] or [\"key\"], or all with a splat or a for expression",
        ));
    }
    match (reference.attribute(block.repetition.is_keyed()), &block.ty) {
        (Some(_), _) if reference.orders_only => Err(Diagnostic::error("invalid `depends_on`")
            .hint("name the resource, not one of its attributes")),
        (Some(name), Type::Object(attributes)) if !attributes.contains_key(&**name) => {
            let error = Diagnostic::error("unsupported attribute")
                .detail(format!("There is no attribute `{name}`."));
            Err(error.suggest(name, attributes.keys()))
        }
        _ => Ok(()),
    }
}

fn missing_provider(name: &ProviderName) -> Diagnostic {
    Diagnostic::error("missing provider configuration")
        .detail(format!("There is no `{name}` here."))
        .hint("add a `provider` block with that alias, or pass one to the module with `providers`")
}
