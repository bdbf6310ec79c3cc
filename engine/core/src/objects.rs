//! The three forms of an object: as stored, as its provider sees it, and as expressions see it.

use std::cell::LazyCell;
use std::sync::Arc;

use hullform_model::plan::Change;
use hullform_model::provider::{Findings, Object, Providers};
use hullform_model::schema::{Block, NestedBlock, Nesting, ResourceSchema};
use hullform_model::store::{Caveats, Dependencies, StoredObject, StoredOutput};
use hullform_model::value::Stored;
use hullform_model::{Data, Diagnostic, Marks, ObjectAddress, Path, ProviderAddress, Type, Value};

/// Reads a stored object, upgrading it if its schema is older.
pub fn decode_object(
    providers: &Providers,
    address: &ObjectAddress,
    stored: &StoredObject,
) -> Result<Object, Diagnostic> {
    let unreadable =
        |detail: String| Diagnostic::error("cannot read the state").detail(detail).about(address);
    let (provider, schema) = providers
        .serving(&address.instance.block.resource)
        .map_err(|error| error.about(address))?;
    let upgraded;
    let attributes = if stored.schema_version > schema.version {
        return Err(
            unreadable("A newer Hullform wrote this object.".into()).hint("upgrade Hullform")
        );
    } else if stored.schema_version < schema.version {
        let type_name = address.instance.type_name();
        upgraded = Stored::from(&provider.upgrade(
            type_name,
            stored.schema_version,
            stored.attributes.to_json(),
        )?);
        &upgraded
    } else {
        &stored.attributes
    };
    let value = Value::from_stored(attributes, &schema.block.ty())
        .map_err(|error| unreadable(format!("The object does not fit its type: {error}.")))?;
    // A block that the type has gained since is absent, which is not how null compares.
    let json = LazyCell::new(|| attributes.to_json());
    let is_gained = |(name, nested): &(&String, &NestedBlock)| {
        nested.nesting == Nesting::List && value.get(name).is_null() && json.get(name).is_none()
    };
    let gained: Vec<_> = schema.block.blocks.iter().filter(is_gained).collect();
    let value =
        gained.into_iter().fold(value, |value, (name, block)| value.with(name, block.collect([])));
    Ok(Object {
        value: schema.block.mark_sensitive(value.with_sensitive_paths(&stored.sensitive)),
        private: stored.private.clone(),
        identity: stored.identity.clone(),
        target: stored.target.clone(),
        findings: Findings::default(),
    })
}

/// What the state says of an object besides the object.
#[derive(Clone)]
pub(crate) struct Standing {
    pub(crate) provider: ProviderAddress,
    pub(crate) dependencies: Dependencies,
    pub(crate) create_before_destroy: bool,
    pub(crate) caveats: Caveats,
}

impl From<&StoredObject> for Standing {
    fn from(stored: &StoredObject) -> Self {
        let StoredObject { provider, dependencies, create_before_destroy, .. } = stored;
        Self {
            provider: provider.clone(),
            dependencies: dependencies.clone(),
            create_before_destroy: *create_before_destroy,
            caveats: stored.caveats,
        }
    }
}

impl From<&Change> for Standing {
    fn from(change: &Change) -> Self {
        let Change { provider, dependencies, create_before_destroy, .. } = change;
        Self {
            provider: provider.clone(),
            dependencies: dependencies.clone(),
            create_before_destroy: *create_before_destroy,
            caveats: Caveats::default(),
        }
    }
}

pub(crate) fn encode_object(
    object: &Object,
    schema: &ResourceSchema,
    standing: Standing,
) -> Result<Arc<StoredObject>, Diagnostic> {
    encode_again(object, None, schema, standing)
}

/// `earlier` is a value and the object that it was decoded from, whose text may still serve.
pub(crate) fn encode_again(
    object: &Object,
    earlier: Option<(&Value, &StoredObject)>,
    schema: &ResourceSchema,
    Standing { provider, dependencies, create_before_destroy, caveats }: Standing,
) -> Result<Arc<StoredObject>, Diagnostic> {
    // An object that exists must be recorded, even if its provider left part of it unknown.
    let value = without_transients(object.value.unknowns_as_null(), &schema.block);
    let attributes = match earlier {
        Some((decoded, stored))
            if value.is_clone_of(decoded) && stored.schema_version == schema.version =>
        {
            stored.attributes.clone()
        }
        _ => {
            let ty = schema.block.ty();
            value.convert(&ty).and_then(|value| value.to_stored(&ty)).map_err(|error| {
                Diagnostic::error("the provider gave an invalid object")
                    .detail(format!("It does not fit its type: {error}."))
            })?
        }
    };
    Ok(Arc::new(StoredObject {
        provider,
        schema_version: schema.version,
        attributes,
        sensitive: value.sensitive_paths(),
        private: object.private.clone(),
        identity: object.identity.clone(),
        target: object.target.clone(),
        dependencies,
        create_before_destroy,
        caveats,
    }))
}

pub(crate) fn without_transients(value: Value, schema: &Block) -> Value {
    let cleared =
        |value: Value, (name, attribute): (&String, &hullform_model::schema::Attribute)| {
            if value.get(name).is_unknown() {
                value
            } else {
                value.with(name, Value::null(attribute.ty.clone()))
            }
        };
    schema.transient_attributes().fold(value, cleared)
}

/// A provider's `result`, sensitive wherever it, its `source` or the schema says so. A transient
/// value that was copied into it has become an ordinary secret.
pub(crate) fn remarked(result: &Value, source: &Value, schema: &Block) -> Value {
    let paths = [result.sensitive_paths(), source.sensitive_paths()].concat();
    schema.mark_sensitive(without_transients(
        result.clone().unmarked().with_sensitive_paths(&paths),
        schema,
    ))
}

/// `value` as expressions see it: with its transient attributes, unknown unless `opened` has them.
pub(crate) fn exposed(
    value: Value,
    schema: &Block,
    identity: Option<&str>,
    opened: Option<&Value>,
) -> Value {
    let partial = schema.attributes.iter().filter(|(_, attribute)| attribute.partly_transient);
    let value = partial.fold(value, |value, (name, _)| {
        let whole = made_whole(value.get(name), opened.map(|opened| opened.get(name)));
        value.with(name, whole)
    });
    schema.transient_attributes().fold(value, |value, (name, attribute)| {
        let source = identity.map(|identity| Arc::new(identity.to_owned()));
        let (fetched, source) = match opened {
            Some(opened) => (opened.get(name).clone(), Some(source.unwrap_or_default())),
            None => (Value::unknown(attribute.ty.clone()), source),
        };
        value.with(name, fetched.marked(&Marks { transient: source, ..Marks::SENSITIVE }))
    })
}

/// A partly transient attribute. A map lacks only its null entries; anything else is fetched whole.
fn made_whole(stored: &Value, fetched: Option<&Value>) -> Value {
    let marks = Marks { transient: Some(Arc::default()), ..Marks::SENSITIVE };
    let mark = |whole: Value, path: &Path| whole.update_at(&path.0, |part| part.marked(&marks));
    match (stored.data(), fetched) {
        (Data::Map(..), _) => stored.map_children(|key, entry| {
            match fetched.map(|fetched| fetched.at(&Path(vec![key]))) {
                None if entry.is_null() => Value::unknown(entry.ty()).marked(&marks),
                Some(found) if !found.is_null() => found.clone().marked(&marks),
                _ => entry.clone(),
            }
        }),
        (_, Some(whole)) if !whole.is_null() => {
            whole.sensitive_paths().iter().fold(whole.clone(), mark)
        }
        _ => stored.clone(),
    }
}

/// `None` if the output is transient.
pub fn decode_output(name: &str, stored: &StoredOutput) -> Result<Option<Value>, Diagnostic> {
    let value =
        stored.value.as_ref().map(|json| Value::from_stored(json, &Type::Dynamic)).transpose();
    let value = value.map_err(|error| {
        Diagnostic::error("cannot read the state")
            .detail(format!("Output `{name}` is damaged: {error}."))
    })?;
    Ok(value.map(|value| if stored.sensitive { value.sensitive() } else { value }))
}

/// `None` for null, which Terraform does not keep either.
pub(crate) fn encode_output(value: &Value) -> Option<StoredOutput> {
    let marks = value.deep_marks();
    let stored = value.to_stored(&Type::Dynamic).ok().filter(|_| marks.transient.is_none());
    (!value.is_null()).then_some(StoredOutput { value: stored, sensitive: marks.sensitive })
}
