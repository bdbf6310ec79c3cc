//! Taking over the objects of Terraform's state. It needs no configuration and no connection.
//!
//! They are stored as *inherited*. Each plan respells them as the configuration has them and reads
//! them, and the first apply makes that last.

mod document;
pub(crate) mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hullform_model::provider::Providers;
use hullform_model::schema::Presence::Required;
use hullform_model::store::{Caveats, Dependencies, Entry, State, StoredObject, StoredOutput};
use hullform_model::{BlockAddress, Diagnostic, Json, Mode, ObjectAddress, Value};

use self::document::Foreign;
use crate::objects::{Standing, encode_object, encode_output};
use crate::secrets::Secrets;

#[derive(Default)]
pub struct Inheritance {
    pub entries: Vec<Entry>,
    pub taken: Vec<ObjectAddress>,
    /// Each managed object that is left out, and why.
    pub left: Vec<(ObjectAddress, Diagnostic)>,
}

/// What `document`, a state of format 4, adds to `state`.
pub fn inherit(
    providers: &Providers,
    state: &State,
    document: &Json,
) -> Result<Inheritance, Diagnostic> {
    let mut objects = document::objects(document)?;
    objects.retain(|object| object.address.instance.mode() == Mode::Managed);
    let mut blocks: BTreeMap<BlockAddress, BTreeSet<&BlockAddress>> = BTreeMap::new();
    for block in objects.iter().map(|object| &object.address.instance.block) {
        let written = block.module.without_keys().block(block.resource.clone());
        blocks.entry(written).or_default().insert(block);
    }
    let occupied: BTreeSet<_> = state.occupied().map(|address| &address.instance).collect();

    let (mut inheritance, mut credentials) = (Inheritance::default(), Vec::new());
    for object in &objects {
        let address = object.address.clone();
        let stored = match occupied.contains(&address.instance) {
            true => Err(Diagnostic::error("the address is taken")
                .detail("The state already has an object there, which stays as it is.")),
            false => stored(providers, object, dependencies(object, &blocks), &mut credentials),
        };
        match stored {
            Ok(stored) => {
                inheritance.taken.push(address.clone());
                inheritance.entries.push(Entry::Object(address, Some(stored)));
            }
            Err(why) => inheritance.left.push((address, why)),
        }
    }
    if inheritance.taken.is_empty() {
        return Ok(inheritance);
    }
    let credentials = Secrets::of(&credentials);
    for (name, value) in document::outputs(document) {
        let output = match value.is_sensitive() && credentials.show_in(&value) {
            true => Some(StoredOutput { value: None, sensitive: true }),
            false => encode_output(&value),
        };
        if output.is_some() && !state.outputs.contains_key(name) {
            inheritance.entries.push(Entry::Output(name.to_owned(), output));
        }
    }
    Ok(inheritance)
}

/// Adds to `credentials` what Terraform stores and Hullform does not.
fn stored(
    providers: &Providers,
    foreign: &Foreign<'_>,
    dependencies: Dependencies,
    credentials: &mut Vec<Value>,
) -> Result<Arc<StoredObject>, Diagnostic> {
    let instance = &foreign.address.instance;
    let (provider, schema) = providers.serving(&instance.block.resource)?;
    let value = spelling::decode(foreign.attributes, &schema.block);
    let mut required = schema.block.attributes.iter().filter(|(_, it)| it.presence == Required);
    let is_nameless = match schema.block.attributes.contains_key("id") {
        true => value.get("id").is_null(),
        false => required.any(|(name, _)| value.get(name).is_null()),
    };
    if is_nameless {
        return Err(Diagnostic::error("its attributes do not say which object it is"));
    }
    let transient = schema.block.transient_attributes();
    credentials.extend(transient.map(|(name, _)| value.get(name).clone().sensitive()));
    let value = value.with_sensitive_paths(&foreign.sensitive);
    let value = schema.block.mark_sensitive(provider.inherit(instance.type_name(), value)?);
    let standing = Standing {
        provider: foreign.provider_called(provider.name())?,
        dependencies,
        create_before_destroy: foreign.create_before_destroy,
        caveats: Caveats { inherited: true, tainted: foreign.is_tainted, unprovisioned: false },
    };
    encode_object(&value.into(), schema, standing)
}

/// Terraform names a block for all instances of its module. Within one instance, that one is meant.
fn dependencies(
    object: &Foreign<'_>,
    blocks: &BTreeMap<BlockAddress, BTreeSet<&BlockAddress>>,
) -> Dependencies {
    let own = &object.address.instance.block;
    let is_meant = |block: &&&BlockAddress| {
        let steps = own.module.steps().iter().zip(block.module.steps());
        **block != own && steps.take_while(|(a, b)| a.name == b.name).all(|(a, b)| a.key == b.key)
    };
    let named = object.dependencies.iter().filter_map(|written| blocks.get(written)).flatten();
    let written: BTreeSet<_> = named.filter(is_meant).copied().cloned().collect();
    Dependencies { written: written.into_iter().collect(), inferred: Vec::new() }
}
