//! Azure resource IDs, and the templates that relate them to arguments.

use std::fmt;

use hullform_model::{Diagnostic, Value};

/// A path in which no segment can mean anything to a URL but itself.
#[derive(Clone)]
pub(crate) struct ResourceId(String);

impl ResourceId {
    pub(crate) fn parse(text: &str) -> Result<Self, Diagnostic> {
        match text.strip_prefix('/') {
            Some(path) if path.split('/').all(is_segment) => Ok(Self(text.to_owned())),
            _ => Err(Diagnostic::error("invalid Azure ID")
                .detail(format!("{text:?} is not a path such as `/subscriptions/…`."))),
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn segments(&self) -> impl Iterator<Item = &str> {
        self.0.split('/').skip(1)
    }

    /// The same for every spelling of one ID.
    pub(crate) fn identity(&self) -> String {
        self.0.to_lowercase()
    }

    pub(crate) fn name(&self) -> &str {
        last_segment(&self.0)
    }

    /// This ID without its last name and that name's collection.
    pub(crate) fn parent(&self) -> Option<Self> {
        Self::parse(self.0.rsplitn(3, '/').nth(2)?).ok()
    }

    /// The name that follows `collection`, such as `resourceGroups`.
    pub(crate) fn name_in(&self, collection: &str) -> Option<&str> {
        let names = self.segments().skip(1).step_by(2);
        let mut pairs = self.segments().step_by(2).zip(names);
        pairs.find(|(key, _)| key.eq_ignore_ascii_case(collection)).map(|(_, name)| name)
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The namespace of the type that an ID, or a template for one, ends in.
pub(crate) fn namespace_in(id: &str) -> Option<&str> {
    id.rsplit_once("/providers/")?.1.split_once('/').map(|(namespace, _)| namespace)
}

pub(crate) fn last_segment(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

fn is_segment(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(|c: char| c == '/' || c.is_control())
}

/// Such as `/subscriptions/{subscription_id}/resourceGroups/{name}`. A placeholder at the very
/// start stands for a whole ID, and any other for one segment.
#[derive(Clone, Copy)]
pub(crate) struct Template<'a>(pub &'a str);

impl<'a> Template<'a> {
    pub(crate) fn render(
        self,
        subscription_id: Option<&str>,
        arguments: &Value,
    ) -> Result<ResourceId, Diagnostic> {
        let fill = |(position, part): (usize, &'a str)| {
            let Some(name) = placeholder(part) else { return Ok(part) };
            let provided = subscription_id.filter(|_| name == "subscription_id");
            let text = arguments.get(name).as_str().or(provided);
            text.filter(|text| position == 0 || is_segment(text)).ok_or_else(|| {
                Diagnostic::error("invalid name")
                    .detail(format!("`{name}` cannot be part of an Azure ID."))
                    .argument(name)
            })
        };
        let parts = self.0.split('/').enumerate().map(fill).collect::<Result<Vec<_>, _>>()?;
        ResourceId::parse(&parts.join("/"))
    }

    /// The arguments that `id` was rendered from, if it fits.
    pub(crate) fn arguments(self, id: &ResourceId) -> Option<Value> {
        let count = self.0.split('/').count();
        let found: Vec<&str> = id.as_str().rsplitn(count, '/').collect();
        let mut arguments = Vec::new();
        for (part, text) in self.0.rsplit('/').zip(&found) {
            match placeholder(part) {
                Some(name) if !text.is_empty() => arguments.push((name, Value::string(text))),
                None if part.eq_ignore_ascii_case(text) => {}
                _ => return None,
            }
        }
        (found.len() == count).then(|| Value::object(arguments))
    }
}

fn placeholder(part: &str) -> Option<&str> {
    part.strip_prefix('{')?.strip_suffix('}')
}
