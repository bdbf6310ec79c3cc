//! Reading an object into the attributes that Terraform's provider spells it with.

use hullform_model::{Json, Type, Value};

/// A list of objects with attributes of these types, which is how a nested block looks.
pub(super) fn block<'a>(
    texts: &[&'a str],
    others: impl IntoIterator<Item = (&'a str, Type)>,
) -> Type {
    let all = texts.iter().map(|name| (*name, Type::String)).chain(others);
    Type::list(Type::object(all.map(|(name, ty)| (name.to_owned(), ty))))
}

/// `json` as a value of `ty`. An absent collection is empty, and a lone object is a list of one.
pub(super) fn read(ty: &Type, json: &Json) -> Value {
    let items = match json {
        Json::Array(items) => items.as_slice(),
        Json::Null => &[],
        lone => std::slice::from_ref(lone),
    };
    match ty {
        Type::List(item) => {
            Value::list((**item).clone(), items.iter().map(|json| read(item, json)))
        }
        Type::Set(item) => Value::set((**item).clone(), items.iter().map(|json| read(item, json))),
        Type::Map(item) => {
            let entries = json.as_object().into_iter().flatten();
            Value::map((**item).clone(), entries.map(|(key, json)| (key.clone(), read(item, json))))
        }
        Type::Object(attributes) => Value::object(
            attributes.iter().map(|(name, ty)| (name.clone(), read(ty, field(json, name)))),
        ),
        Type::Bool => (*json == true).into(),
        _ => Value::from_json(json).convert(ty).unwrap_or_else(|_| Value::null(ty.clone())),
    }
}

/// `cluster_ips` is `clusterIPs`, and the block `port` is the list `ports`.
fn field<'a>(json: &'a Json, attribute: &str) -> &'a Json {
    let spelt = |name: &str| {
        let mut fields = json.as_object()?.iter();
        fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, field)| field)
    };
    let name = attribute.replace('_', "");
    let plural = || spelt("ports").filter(|_| name == "port");
    spelt(&name).or_else(plural).unwrap_or(&Json::Null)
}
