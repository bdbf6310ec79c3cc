//! `for` expressions.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hullform_model::address::quote;
use hullform_model::{Data, Diagnostic, Marks, Type, Value};

use super::limits::{Tally, iterations};
use super::{Evaluated, Evaluator};
use crate::syntax::{For, ForHead};

/// A collection's keys and values. A set's elements are their own keys. `None` if it is unknown.
pub(crate) fn elements(collection: &Value) -> Evaluated<Option<Vec<(Value, Value)>>> {
    let items = collection.children().cloned();
    Ok(Some(match collection.data() {
        Data::List(..) | Data::Tuple(_) => items.enumerate().map(|(i, v)| (i.into(), v)).collect(),
        Data::Set(..) => items.map(|item| (item.clone(), item)).collect(),
        Data::Map(_, entries) | Data::Object(entries) => {
            entries.keys().map(Value::string).zip(items).collect()
        }
        Data::Unknown(unknown) if !unknown.ty.is_primitive() => return Ok(None),
        _ => {
            let found =
                if collection.is_null() { "null".into() } else { collection.ty().to_string() };
            return Err(Diagnostic::error("cannot iterate")
                .detail(format!("Expected a list, set, tuple, map or object, found {found}.")));
        }
    }))
}

impl Evaluator<'_> {
    /// Runs `body` for each element. Returns whether the collection is known, and its marks.
    pub(super) fn repeat(
        &self,
        head: &ForHead,
        mut body: impl FnMut(&Evaluator<'_>) -> Evaluated<()>,
    ) -> Evaluated<(bool, Marks)> {
        let collection = self.eval(&head.collection)?;
        let found = elements(&collection).map_err(|error| error.at(head.collection.span))?;
        let known = found.is_some();
        let inner = Self {
            iterations: iterations(self.iterations, found.as_ref().map_or(0, Vec::len))?,
            ..*self
        };
        for (key, value) in found.into_iter().flatten() {
            let mut names = vec![(head.value.clone(), value)];
            names.extend(head.key.clone().map(|name| (name, key)));
            inner.binding(&names, &mut body).map_err(|mut error| {
                // Only the result is marked, so the body does not know that it handles secrets.
                if collection.is_sensitive() {
                    (error.detail, error.hint) =
                        ("The details would show a sensitive value.".to_owned(), None);
                    error.related.clear();
                }
                error
            })?;
        }
        Ok((known, collection.marks().clone()))
    }

    pub(super) fn comprehension(&self, each: &For) -> Evaluated {
        let (mut items, mut tally) = (Vec::new(), Tally::default());
        let mut groups: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        let (mut decided, mut marks) = (true, Marks::NONE);
        let (known, source_marks) = self.repeat(&each.head, |inner| {
            if let Some(filter) = &each.filter {
                let keep = inner.eval_as(filter, &Type::Bool, "condition")?;
                marks.add(keep.marks());
                decided &= !keep.is_unknown();
                if keep.as_bool() != Some(true) {
                    return Ok(());
                }
            }
            let Some(key_expr) = &each.key else {
                items.push(tally.count(inner.eval(&each.value)?)?);
                return Ok(());
            };
            let key = inner.eval_as(key_expr, &Type::String, "key")?;
            marks.add(key.marks());
            let value = tally.count(inner.eval(&each.value)?)?;
            match key.as_str().map(|key| groups.entry(key.to_owned())) {
                None => decided = false,
                Some(Entry::Occupied(_)) if !each.grouped => {
                    return Err(duplicate_key(&key).at(key_expr.span));
                }
                Some(group) => group.or_default().push(value),
            }
            Ok(())
        })?;
        if !known {
            self.look_ahead(each);
        }
        let result = if !known || !decided {
            items.iter().chain(groups.values().flatten()).for_each(|v| marks.add(&v.deep_marks()));
            Value::unknown(Type::Dynamic)
        } else if each.key.is_none() {
            Value::tuple(items)
        } else if each.grouped {
            Value::object(groups.into_iter().map(|(key, group)| (key, Value::tuple(group))))
        } else {
            Value::object(groups.into_iter().filter_map(|(key, mut one)| Some((key, one.pop()?))))
        };
        Ok(result.marked(&marks).marked(&source_marks))
    }

    /// Evaluates the body for an unknown element, so that a saved plan has the files that it reads.
    fn look_ahead(&self, For { head, key, value, filter, .. }: &For) {
        let names = [&head.value].into_iter().chain(&head.key);
        let names: Vec<_> =
            names.map(|name| (name.clone(), Value::unknown(Type::Dynamic))).collect();
        let parts = [value].into_iter().chain(key).chain(filter);
        parts.for_each(|part| drop(self.binding(&names, |inner| inner.eval(part))));
    }
}

fn duplicate_key(key: &Value) -> Diagnostic {
    let shown = key.as_str().filter(|_| !key.is_sensitive()).map_or("(sensitive)".into(), quote);
    Diagnostic::error("duplicate object key")
        .detail(format!("Two elements gave the key {shown}."))
        .hint("to group them, put ... after the value")
}
