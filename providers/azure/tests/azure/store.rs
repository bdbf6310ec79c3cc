//! A Resource Manager that keeps what it is told, for tests whose order of requests is not the point.

use std::collections::BTreeMap;

use axum::http::Method;
use hullform_model::Json;
use serde_json::json;

use crate::server::{Step, absent, on};

/// Documents by their IDs in lower case.
#[derive(Default)]
pub(crate) struct Store {
    pub documents: BTreeMap<String, Json>,
    /// If not zero, each write is an operation that ends at this poll, and until then any other
    /// write to the same top-level resource is refused.
    pub polls: usize,
    /// By top-level resource, the polls that are left.
    pub running: BTreeMap<String, usize>,
    pub most_running: usize,
    pub conflicts: usize,
}

impl Store {
    pub(crate) fn get(&mut self, id: &str) -> &mut Json {
        self.documents.get_mut(&id.to_lowercase()).unwrap_or_else(|| panic!("there is no {id}"))
    }

    pub(crate) fn put(&mut self, id: &str, mut document: Json) {
        let properties = document.get_mut("properties").and_then(Json::as_object_mut);
        let pools = properties.and_then(|all| all.remove("agentPoolProfiles"));
        // Only a new cluster's pools come from its own document.
        for mut pool in pools.iter().flat_map(|pools| pools.as_array().unwrap().clone()) {
            let name = pool.as_object_mut().unwrap().remove("name").unwrap();
            if !self.documents.contains_key(&id.to_lowercase()) {
                let id = format!("{id}/agentPools/{}", name.as_str().unwrap());
                self.put(&id, json!({"properties": pool}));
            }
        }
        document["id"] = json!(id);
        document["name"] = json!(id.rsplit('/').next());
        self.documents.insert(id.to_lowercase(), document);
    }

    pub(crate) fn pools(&self, cluster: &str) -> Vec<Json> {
        let prefix = format!("{}/agentpools/", cluster.to_lowercase());
        let pools = self.documents.iter().filter(|(id, _)| id.starts_with(&prefix));
        pools.map(|(_, pool)| pool.clone()).collect()
    }

    pub(crate) fn answer(&mut self, method: &Method, id: &str, body: Json) -> Step {
        let key = id.to_lowercase();
        if let Some(family) = key.strip_prefix("/operations") {
            let status = if self.advance(family) { "InProgress" } else { "Succeeded" };
            return on("", 200, json!({"status": status}));
        }
        let family = key.split('/').take(9).collect::<Vec<_>>().join("/");
        if method == Method::GET {
            return self.read(&key, &family);
        } else if self.running.contains_key(&family) {
            self.conflicts += 1;
            let busy = json!({"code": "OperationNotAllowed", "message": "Another is in progress."});
            return on("", 409, busy);
        }
        let reply = match (method.as_str(), self.documents.get_mut(&key)) {
            ("PUT", _) => {
                self.put(id, body);
                self.documents[&key].clone()
            }
            ("PATCH", Some(document)) => {
                for (name, value) in body.as_object().unwrap() {
                    match value.as_object().filter(|_| name == "properties") {
                        Some(changed) => {
                            document[name].as_object_mut().unwrap().extend(changed.clone())
                        }
                        None => document[name] = value.clone(),
                    }
                }
                document.clone()
            }
            ("DELETE", Some(_)) => self.documents.remove(&key).unwrap(),
            ("POST", _) if key.ends_with("/generatecredentials") => self.generate(&body),
            _ => return absent(""),
        };
        if self.polls == 0 {
            return on("", 200, reply);
        }
        self.running.insert(family.clone(), self.polls);
        self.most_running = self.most_running.max(self.running.len());
        on("", 200, reply).header("azure-asyncoperation", format!("/operations{family}"))
    }

    fn read(&mut self, key: &str, family: &str) -> Step {
        if let Some(cluster) = key.strip_suffix("/agentpools") {
            return on("", 200, json!({"value": self.pools(cluster)}));
        } else if key.ends_with("/resources") {
            return on("", 200, json!({"value": []}));
        }
        let Some(mut document) = self.documents.get(key).cloned() else { return absent("") };
        if key == family && key.contains("/managedclusters/") {
            let profile = |mut pool: Json| {
                pool["properties"]["name"] = pool["name"].take();
                pool["properties"].take()
            };
            document["properties"]["agentPoolProfiles"] =
                self.pools(key).into_iter().map(profile).collect();
            if self.advance(family) {
                document["properties"]["provisioningState"] = json!("Upgrading");
            }
        }
        on("", 200, document)
    }

    /// Says whether the operation is still running after one more poll.
    fn advance(&mut self, family: &str) -> bool {
        let left = self.running.remove(family).map_or(0, |left| left - 1);
        self.running.extend((left > 0).then(|| (family.to_owned(), left)));
        left > 0
    }

    fn generate(&mut self, request: &Json) -> Json {
        let token = self.get(request["tokenId"].as_str().unwrap());
        let list = &mut token["properties"]["credentials"]["passwords"];
        let mut all = list.as_array().cloned().unwrap_or_default();
        all.retain(|password| password["name"] != request["name"]);
        let mut made = json!({"name": request["name"]});
        if !request["expiry"].is_null() {
            made["expiry"] = request["expiry"].clone();
        }
        all.push(made);
        *list = all.into();
        json!({"passwords": [{"name": request["name"], "value": uuid::Uuid::new_v4().to_string()}]})
    }
}
