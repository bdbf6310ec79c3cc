//! What the server does to every object that it reads or is sent.

use crate::node::{Data, Node};
use crate::schema::Schema;

/// Drops the fields that the schema does not declare, and fills in its defaults.
pub(crate) fn normalize(node: &mut Node, schema: &Schema) {
    if let (Data::Null, false, Some(default)) = (&node.data, schema.nullable, &schema.default) {
        *node = default.clone();
    }
    match &mut node.data {
        Data::Object(fields) => {
            for (name, property) in &schema.properties {
                if let Some(default) = &property.default {
                    fields.entry(name.clone()).or_insert_with(|| default.clone());
                }
            }
            fields.retain(|name, field| {
                let declared = schema.field(name).map(|schema| normalize(field, schema));
                declared.is_some() || schema.preserves_unknown
            });
        }
        Data::List(items) => {
            let Some(schema) = &schema.items else { return };
            for item in items {
                normalize(item, schema);
            }
        }
        _ => {}
    }
}
