//! A CustomResourceDefinition, and the order of the checks on its objects.

use std::fmt;
use std::sync::OnceLock;

use hullform_model::{Json, Value};

use crate::history::History;
use crate::maturity::Maturity;
use crate::merge::{Owners, keep_undeclared};
use crate::node::Node;
use crate::schema::Schema;
use crate::verdict::{Fault, Findings, Gap, Place, Verdict};
use crate::{changes, constraints, defaults, metadata, rules, shape};

const USUAL_MANAGER: &str = "hullform";

pub struct Definition {
    name: String,
    group: String,
    kind: String,
    spec: Json,
    /// In the order of `spec.versions`.
    versions: Vec<Version>,
}

struct Version {
    name: String,
    served: bool,
    /// Status is a subresource, so an apply cannot write it.
    separate_status: bool,
    replica_paths: Vec<String>,
    schema: OnceLock<Schema>,
}

impl Definition {
    /// Reads a whole `apiextensions.k8s.io/v1` definition, live or from a file.
    pub fn parse(crd: &Json) -> Option<Self> {
        let is_or_omits = |name: &str, wanted: &str| crd[name].is_null() || crd[name] == wanted;
        // The items of a list from the server have neither field.
        if !is_or_omits("apiVersion", "apiextensions.k8s.io/v1")
            || !is_or_omits("kind", "CustomResourceDefinition")
        {
            return None;
        }
        let spec = &crd["spec"];
        let version = |json: &Json| {
            Some(Version {
                name: json["name"].as_str()?.to_owned(),
                served: json["served"] == true,
                separate_status: json["subresources"]["status"].is_object(),
                replica_paths: ["specReplicasPath", "statusReplicasPath"]
                    .iter()
                    .filter_map(|name| {
                        Some(json["subresources"]["scale"][name].as_str()?.to_owned())
                    })
                    .collect(),
                schema: OnceLock::new(),
            })
        };
        Some(Self {
            name: crd["metadata"]["name"].as_str()?.to_owned(),
            group: spec["group"].as_str()?.to_owned(),
            kind: spec["names"]["kind"].as_str()?.to_owned(),
            versions: spec["versions"].as_array()?.iter().map(version).collect::<Option<_>>()?,
            spec: spec.clone(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn group(&self) -> &str {
        &self.group
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn served_versions(&self) -> impl Iterator<Item = &str> {
        self.versions.iter().filter(|version| version.served).map(|version| version.name.as_str())
    }

    /// Whether it has this version, served or not.
    pub fn has_version(&self, name: &str) -> bool {
        self.versions.iter().any(|version| version.name == name)
    }

    /// The verdict on applying `manifest`, over `before` if the object exists.
    ///
    /// An apply removes the undeclared fields that only its own manager holds. Unless `before`
    /// lists `hullform` as a manager, only what is wrong whether they stay or go is a violation.
    pub fn check(&self, manifest: &Value, before: Option<&Json>) -> Verdict {
        let owners = before.and_then(|live| Owners::of(live, USUAL_MANAGER));
        self.judge(manifest, before, owners.filter(Owners::include_us)).into_verdict()
    }

    /// [`Definition::check`] for a caller that knows its field manager.
    pub fn check_as(&self, manager: &str, manifest: &Value, before: Option<&Json>) -> Verdict {
        self.judge(manifest, before, before.and_then(|live| Owners::of(live, manager)))
            .into_verdict()
    }

    /// One line for a reviewer, or `None` if the two mean the same.
    pub fn changes_from(&self, before: &Self) -> Option<String> {
        changes::summarize(&before.spec, &self.spec)
    }

    pub fn maturity(&self) -> Maturity {
        Maturity::new(self.served_versions(), changes::count_fields(&self.spec))
    }

    fn judge(&self, manifest: &Value, before: Option<&Json>, owners: Option<Owners>) -> Findings {
        let (mut found, root) = (Findings::default(), Place::default());
        let mut object = Node::from_value(manifest, false);
        let Some((version, schema)) = self.version_for(&object, &mut found) else { return found };
        shape::check(&mut object, schema, &root, &mut found);

        let needs_webhook = |live: &Json| {
            self.spec["conversion"]["strategy"] == "Webhook"
                && live["apiVersion"] != format!("{}/{}", self.group, version.name)
        };
        if before.is_some_and(needs_webhook) {
            found.skip(&root, Gap::OtherVersion);
            return found;
        }
        let old = before.map(|live| {
            let mut old = Node::from_json(live);
            defaults::normalize(&mut old, schema);
            old
        });
        let validate = |mut object: Node, mut found: Findings| {
            defaults::normalize(&mut object, schema);
            if let Some(fields) = object.fields_mut().filter(|_| version.separate_status) {
                fields.remove("status");
                let status = old.as_ref().and_then(|old| old.get("status"));
                fields.extend(status.map(|status| ("status".to_owned(), status.clone())));
            }
            let history = History::of(&object, old.as_ref(), schema);
            metadata::check_root(&object, self.spec["scope"] == "Namespaced", &mut found);
            constraints::check(&object, schema, history, &root, &mut found);
            for path in &version.replica_paths {
                constraints::check_replicas(&object, path, &mut found);
            }
            if !found.blocks_rules {
                rules::check(&object, schema, history, &root, &mut found);
            }
            found
        };
        let Some(old) = &old else { return validate(object, found) };
        let merged = |owners: &Owners| {
            let mut merged = object.clone();
            keep_undeclared(&mut merged, old, schema, owners);
            merged
        };
        match owners {
            Some(owners) => validate(merged(&owners), found),
            None => {
                validate(merged(&Owners::default()), found.clone()).common(validate(object, found))
            }
        }
    }

    fn version_for(&self, object: &Node, found: &mut Findings) -> Option<(&Version, &Schema)> {
        let at = Place::default().named("apiVersion");
        let written = object.get("apiVersion");
        if object.is_unknown() || written.is_some_and(Node::is_unknown) {
            found.skip(&Place::default(), Gap::UnknownValue);
            return None;
        }
        let qualified = |name: &str| format!("{}/{name}", self.group);
        let is_written =
            |version: &Version| written.and_then(Node::as_str) == Some(&qualified(&version.name));
        let Some((index, version)) = self
            .versions
            .iter()
            .enumerate()
            .find(|(_, version)| version.served && is_written(version))
        else {
            let served: Vec<String> = self.served_versions().map(qualified).collect();
            let message = match served.as_slice() {
                [] => format!("is not served: {} serves no version", self.name),
                _ => format!(
                    "must be a version that {} serves ({}){}",
                    self.name,
                    served.join(", "),
                    written.map(Node::instead).unwrap_or_default()
                ),
            };
            found.add(&at, Fault::UnservedVersion, message, None);
            return None;
        };
        let json = &self.spec["versions"][index]["schema"]["openAPIV3Schema"];
        if !json.is_object() {
            return None;
        }
        Some((version, version.schema.get_or_init(|| Schema::of_resource(json))))
    }
}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definition").field("name", &self.name).finish_non_exhaustive()
    }
}
