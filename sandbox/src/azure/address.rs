//! Resource IDs and the request paths built from them.

/// Resource types as [`Address::kind`] spells them.
pub(super) mod kind {
    pub(crate) const SUBSCRIPTION: &str = "subscriptions";
    pub(crate) const GROUP: &str = "subscriptions/resourcegroups";
    pub(crate) const CLUSTER: &str = "microsoft.containerservice/managedclusters";
    pub(crate) const POOL: &str = "microsoft.containerservice/managedclusters/agentpools";
    pub(crate) const IDENTITY: &str = "microsoft.managedidentity/userassignedidentities";
    pub(crate) const CREDENTIAL: &str =
        "microsoft.managedidentity/userassignedidentities/federatedidentitycredentials";
    pub(crate) const ROLE: &str = "microsoft.authorization/roledefinitions";
    pub(crate) const ASSIGNMENT: &str = "microsoft.authorization/roleassignments";
}

/// A path, which names a resource or else a collection or action under one.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    /// As the caller wrote it, without doubled or trailing slashes.
    pub(super) path: String,
    /// The provider's namespace and every type below it, in lower case.
    pub(super) kind: String,
    /// Empty for a collection or an action.
    pub(crate) name: String,
    /// The parent resource, or the scope that the provider is applied to.
    pub(super) parent: String,
    pub(super) subscription: Option<String>,
    pub(crate) group: Option<String>,
}

impl Address {
    pub(crate) fn parse(path: &str) -> Self {
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let prefix = |length| segments.iter().take(length).flat_map(|it| ["/", it]).collect();
        let named = |index, kind: &str| match segments.get(index..index + 2)? {
            [found, name] if found.eq_ignore_ascii_case(kind) => Some((*name).to_owned()),
            _ => None,
        };
        let (mut kinds, mut name, mut parent_length, mut end_of_name) = (Vec::new(), "", 0, 0);
        for (index, pair) in segments.chunks(2).enumerate() {
            let end = index * 2 + pair.len();
            match *pair {
                [word, namespace]
                    if word.eq_ignore_ascii_case("providers") && end < segments.len() =>
                {
                    kinds = vec![namespace];
                }
                _ => {
                    kinds.extend(pair.first());
                    name = pair.get(1).copied().unwrap_or_default();
                    (parent_length, end_of_name) = (end_of_name, end);
                }
            }
        }
        Self {
            path: prefix(segments.len()),
            kind: kinds.join("/").to_lowercase(),
            name: name.to_owned(),
            parent: prefix(parent_length),
            subscription: named(0, "subscriptions"),
            group: named(2, "resourceGroups"),
        }
    }

    /// The ID as AKS and Managed Identity return it.
    pub(super) fn with_lower_case_groups(&self) -> String {
        self.path.replacen("/resourceGroups/", "/resourcegroups/", 1)
    }
}

pub(super) fn group_id(name: &str) -> String {
    format!("/subscriptions/{}/resourceGroups/{name}", super::SUBSCRIPTION)
}

/// Whether `id` is `scope` or lies below it.
pub(super) fn is_within(id: &str, scope: &str) -> bool {
    let id = id.to_lowercase();
    let rest = id.strip_prefix(&scope.to_lowercase());
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
