//! Resource IDs, the request paths built from them, and ranges of IP addresses.

use ipnet::IpNet;
use serde_json::Value;

use super::Fault;
use crate::json::Json;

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
    pub(crate) const PERMISSION: &str = "microsoft.authorization/permissions";
    pub(crate) const FEATURE: &str = "microsoft.features/providers/features";
    pub(crate) const REGISTRY: &str = "microsoft.containerregistry/registries";
    pub(crate) const MACHINE: &str = "microsoft.compute/virtualmachines";
    pub(crate) const SUBNET: &str = "microsoft.network/virtualnetworks/subnets";
    pub(crate) const SKU: &str = "microsoft.compute/skus";
}

const FEATURES: &str = "Microsoft.Features";

/// A path, which names a resource or else a collection or action under one.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    /// As the caller wrote it, without doubled or trailing slashes.
    pub(super) path: String,
    /// The provider's namespace and every type below it, in lower case.
    pub(super) kind: String,
    /// The same as the caller wrote it.
    pub(super) spelled_kind: String,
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
            // Features belong to a resource of the type `providers`, which opens no namespace.
            let in_features = matches!(kinds[..], [it] if FEATURES.eq_ignore_ascii_case(it));
            match *pair {
                [word, namespace]
                    if word.eq_ignore_ascii_case("providers")
                        && end < segments.len()
                        && !in_features =>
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
            spelled_kind: kinds.join("/"),
            name: name.to_owned(),
            parent: prefix(parent_length),
            subscription: named(0, "subscriptions"),
            group: named(2, "resourceGroups"),
        }
    }

    pub(super) fn namespace(&self) -> &str {
        self.spelled_kind.split('/').next().unwrap_or_default()
    }

    /// The ID as AKS and Managed Identity return it.
    pub(super) fn with_lower_case_groups(&self) -> String {
        self.path.replacen("/resourceGroups/", "/resourcegroups/", 1)
    }
}

pub(crate) fn group_id(name: &str) -> String {
    format!("/subscriptions/{}/resourceGroups/{name}", super::SUBSCRIPTION)
}

/// Whether `id` is `scope` or lies below it.
pub(super) fn is_within(id: &str, scope: &str) -> bool {
    id.split_at_checked(scope.len()).is_some_and(|(start, rest)| {
        (rest.is_empty() || rest.starts_with('/')) && start.to_lowercase() == scope.to_lowercase()
    })
}

/// The ranges in `addressPrefix` and `addressPrefixes`, of which there must be some.
pub(super) fn prefixes(holder: &Value) -> Result<Vec<IpNet>, Fault> {
    let written = holder.get("addressPrefix").into_iter().chain(holder["addressPrefixes"].items());
    let parse = |text: &Value| {
        let range = text.text().parse::<IpNet>().ok().filter(|range| *range == range.trunc());
        range.ok_or_else(|| {
            Fault::bad_request("InvalidCIDRNotation", format!("{text} is not a CIDR block."))
        })
    };
    let ranges: Vec<_> = written.map(parse).collect::<Result<_, _>>()?;
    if ranges.is_empty() {
        return Err(Fault::bad_request("InvalidRequestFormat", "An address prefix is required."));
    }
    Ok(ranges)
}
