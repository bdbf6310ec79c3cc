//! Telling an argument that was never written from one that has been removed.
//!
//! `before` is always what [`Fields::written`] gave for the configuration last applied.

use hullform_model::schema::Presence;
use hullform_model::{Json, Value};

use crate::field::NOTHING;
use crate::{Field, Fields, Shape};

impl Fields {
    /// The names that `config` writes, as a tree of objects. It holds none of the values.
    pub fn written(&self, config: &Value) -> Json {
        let written = self.iter().filter(|field| field.is_written(config));
        written.map(|field| (&field.name, field.fields.written(field.inside(config)))).collect()
    }

    /// `config`, with its `reset` value in the place of each argument that has been removed.
    pub fn with_resets(&self, config: &Value, before: &Json) -> Value {
        let once_written = self.iter().filter(|field| !before[&field.name].is_null());
        once_written.fold(config.clone(), |reset, field| {
            let (value, before) = (config.get(&field.name), &before[&field.name]);
            let value = match (&field.shape, field.is_written(config)) {
                (Shape::Block, true) => {
                    Some(value.map_children(|_, block| field.fields.with_resets(block, before)))
                }
                (Shape::Block, false) => field.reset_block(before),
                (_, true) => None,
                // A neighbour has taken its place.
                _ if field.conflicts.iter().any(|other| !config.get(other).is_null()) => None,
                (_, false) => field.reset_value(),
            };
            value.into_iter().fold(reset, |reset, value| reset.with(&field.name, value))
        })
    }

    /// These fields, less each sticky one that is not written and was not before.
    pub fn managed(&self, config: &Value, before: &Json) -> Self {
        let is_managed = |field: &&Field| {
            !field.sticky || field.is_written(config) || !before[&field.name].is_null()
        };
        let narrowed = |field: &Field| match field.shape {
            Shape::Block => Field {
                fields: field.fields.managed(field.inside(config), &before[&field.name]),
                ..field.clone()
            },
            _ => field.clone(),
        };
        Self(self.iter().filter(is_managed).map(narrowed).collect())
    }

    /// `proposed`, with the value from `prior` of each field that is not `managed`.
    pub fn keep_unmanaged(&self, managed: &Self, proposed: &Value, prior: &Value) -> Value {
        if prior.entries().is_none() {
            return proposed.clone();
        }
        self.iter().fold(proposed.clone(), |kept, field| {
            let (new, old) = (proposed.get(&field.name), prior.get(&field.name));
            match managed.get(&field.name) {
                None => kept.with(&field.name, old.clone()),
                Some(managed) if field.shape == Shape::Block => {
                    let keep = |_, block: &Value| {
                        field.fields.keep_unmanaged(&managed.fields, block, old.item(0))
                    };
                    kept.with(&field.name, new.map_children(keep))
                }
                Some(_) => kept,
            }
        })
    }
}

impl Field {
    pub(crate) fn is_written(&self, config: &Value) -> bool {
        let value = config.get(&self.name);
        !(value.is_null() || self.is_block() && value.items() == Some(&[]))
    }

    fn inside<'a>(&self, config: &'a Value) -> &'a Value {
        if self.shape == Shape::Block { config.get(&self.name).item(0) } else { &NOTHING }
    }

    pub fn reset_value(&self) -> Option<Value> {
        Value::from_json(self.reset.as_ref()?).convert(&self.ty()).ok()
    }

    /// A stand-in for a removed block that the server would otherwise keep as it is.
    fn reset_block(&self, before: &Json) -> Option<Value> {
        let can_be_empty = self.fields.iter().all(|field| field.presence != Presence::Required);
        let empty = self.fields.block().empty();
        let reset = self.fields.with_resets(&empty, before);
        (self.is_computed() && can_be_empty && reset != empty)
            .then(|| Value::list(empty.ty(), [reset]))
    }
}
