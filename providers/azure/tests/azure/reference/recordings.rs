//! Azure's own recorded answers, played to the provider.
//!
//! Other clients made the recordings, so each write is replayed by itself, with the polls and the
//! read that followed it. What the other client asked for becomes our configuration.

use std::collections::BTreeMap;

use hullform_model::provider::{Applied, Object};
use hullform_model::schema::{Block, Presence};
use hullform_model::{Json, Value};
use serde_json::json;

use super::{files, type_at};
use crate::harness::*;
use crate::server::{Server, Step, absent, on};

const ORIGIN: &str = "https://management.azure.com";
const AZAPI: &str = "azapi_resource";

#[derive(Clone, Copy)]
struct Exchange<'a>(&'a Json);

impl<'a> Exchange<'a> {
    fn method(self) -> &'a str {
        self.0["request"]["method"].as_str().unwrap()
    }

    fn path(self) -> &'a str {
        path_of(self.0["request"]["url"].as_str().unwrap())
    }

    fn status(self) -> u16 {
        self.0["response"]["status"].as_u64().unwrap() as u16
    }

    fn body(self) -> &'a Json {
        &self.0["response"]["body"]
    }

    fn header(self, name: &str) -> Option<&'a str> {
        self.0["response"]["headers"][name].as_str()
    }

    fn reads(self, path: &str) -> bool {
        self.method() == "GET" && self.path().eq_ignore_ascii_case(path)
    }

    /// Answers the next request of this method, with Azure's links turned towards `server`.
    fn step(self, server: &Server) -> Step {
        let localize = |text: &str| text.replace(ORIGIN, &server.url);
        let body = serde_json::from_str(&localize(&self.body().to_string())).unwrap();
        let step = on(&format!("{} ", self.method()), self.status(), body);
        let names = ["azure-asyncoperation", "location", "retry-after"].into_iter();
        let headers = names.filter_map(|name| Some((name, self.header(name)?)));
        headers.fold(step, |step, (name, value)| step.header(name, localize(value)))
    }

    /// The polls of the operation that this write started, unless its end was not recorded.
    fn polls(self, later: &[Self]) -> Option<Vec<Self>> {
        let location = self.header("location").filter(|_| self.status() == 202);
        let Some(link) = self.header("azure-asyncoperation").or(location) else {
            return Some(vec![]);
        };
        let polls: Vec<_> =
            later.iter().copied().filter(|poll| poll.reads(path_of(link))).collect();
        let is_last = |poll: &Self| poll.status() == 200 && poll.body()["status"] != "InProgress";
        Some(polls[..=polls.iter().position(is_last)?].to_vec())
    }
}

fn path_of(url: &str) -> &str {
    url.trim_start_matches(ORIGIN).split('?').next().unwrap()
}

fn typed(path: &str) -> Option<&'static str> {
    Some(match type_at(path).rsplit('/').next()? {
        "resourcegroups"
            if path.split('/').count() == 5 && path.to_lowercase().contains("/resourcegroups/") =>
        {
            GROUP
        }
        "managedclusters" => CLUSTER,
        "agentpools" => POOL,
        "userassignedidentities" => "azurerm_user_assigned_identity",
        "federatedidentitycredentials" => CREDENTIAL,
        "roleassignments" => "azurerm_role_assignment",
        "virtualnetworks" => NETWORK,
        "subnets" => "azurerm_subnet",
        "networksecuritygroups" => "azurerm_network_security_group",
        "securityrules" => "azurerm_network_security_rule",
        _ => return None,
    })
}

/// What a user could write to get `value`.
fn as_config(block: &Block, value: &Value) -> Value {
    let written = block.attributes.iter().filter(|(name, attribute)| {
        let is_derived = *name == "role_definition_name"
            || *name == "parent_id" && !value.get("issuer").is_null();
        let is_unset = attribute.presence == Presence::OptionalComputed
            && value.get(name).as_bool() == Some(false);
        attribute.presence != Presence::Computed && !is_derived && !is_unset
    });
    let config =
        written.fold(block.empty(), |config, (name, _)| config.with(name, value.get(name).clone()));
    block.blocks.iter().filter(|(name, _)| *name != "timeouts").fold(
        config,
        |config, (name, nested)| {
            config.with(
                name,
                value.get(name).map_children(|_, inner| as_config(&nested.block, inner)),
            )
        },
    )
}

struct Replay<'a> {
    exchange: Exchange<'a>,
    later: &'a [Exchange<'a>],
}

impl Replay<'_> {
    async fn config(&self, ty: &str) -> Value {
        let (server, azure) = keeping().await;
        let (path, asked) = (self.exchange.path(), &self.exchange.0["request"]["body"]);
        server.expect([on("GET ", 200, asked.clone())]);
        let id = if ty == AZAPI { format!("{path}?api-version=1") } else { path.to_owned() };
        as_config(azure.block(ty), &azure.session.import(ty, &id).await.unwrap().value)
    }

    /// The write succeeds, and what Azure then says is what was asked for. Says whether the
    /// recording had enough to tell.
    async fn put(&self, ty: &str) -> bool {
        let (server, azure) = self.in_its_subscription().await;
        let (put, config) = (self.exchange, self.config(ty).await);
        let is_read = |later: &&Exchange<'_>| later.reads(put.path()) && later.status() == 200;
        let retried =
            self.later.iter().find(|later| later.path() == put.path() && later.method() == "PUT");
        let retried = retried.filter(|_| put.body()["error"]["code"] == "PrincipalNotFound");
        if put.status() >= 400 && retried.is_none() {
            if put.status() == 412 {
                return false;
            }
            server.expect([absent("GET "), put.step(&server)]);
            let problem = failed(azure.create(ty, &config, None).await);
            assert!(problem.detail.contains(put.body()["error"]["code"].as_str().unwrap()));
            return true;
        }
        let (Some(polls), Some(read)) = (put.polls(self.later), self.later.iter().find(is_read))
        else {
            return false;
        };
        if retried.is_some() && ty == AZAPI {
            return false;
        }
        let steps = [put].into_iter().chain(retried.copied()).chain(polls).chain([*read]);
        server.expect([absent("GET ")].into_iter().chain(steps.map(|step| step.step(&server))));
        let object = succeeded(azure.create(ty, &config, None).await);
        server.expect([read.step(&server)]);
        let found = azure.refreshed(ty, &object).await;
        server.finish();
        assert_eq!(differences(&object.value, &found.value), json!({}), "drift");
        let planned = azure.plan(ty, Some(&found), &config).await.unwrap();
        assert_eq!(differences(&found.value, &planned.value), json!({}), "diff");
        true
    }

    async fn delete(&self, ty: &str) -> bool {
        let Some(polls) = self.exchange.polls(self.later) else { return false };
        let (server, azure) = self.in_its_subscription().await;
        server.expect([self.exchange].into_iter().chain(polls).map(|step| step.step(&server)));
        let applied = azure.delete(ty, &self.stored()).await;
        assert!(matches!(applied, Applied::Deleted), "{applied:?}");
        server.finish();
        true
    }

    async fn get(&self, ty: &str) -> bool {
        let (server, azure) = self.in_its_subscription().await;
        server.expect([self.exchange.step(&server)]);
        let found = azure.session.read(ty, &self.stored()).await.unwrap();
        assert_eq!(found.is_some(), self.exchange.status() == 200);
        found.iter().for_each(|found| drop(found.value.convert(&azure.block(ty).ty()).unwrap()));
        true
    }

    /// Any list can stand for the list of resources, as all are paged alike.
    async fn list(&self) -> bool {
        let Some(link) = self.exchange.body()["nextLink"].as_str() else { return false };
        let Some(next) = self.later.first().filter(|next| next.reads(path_of(link))) else {
            return false;
        };
        let (server, azure) = keeping().await;
        server.expect([self.exchange.step(&server), next.step(&server)]);
        let found = azure.look_up("azurerm_resources", json!({"resource_group_name": "rg"})).await;
        let count = |page: &Exchange<'_>| page.body()["value"].as_array().unwrap().len();
        assert_eq!(
            found.unwrap().get("resources").children().count(),
            count(&self.exchange) + count(next)
        );
        assert!(link.ends_with(&server.finish()[1].uri));
        true
    }

    /// A recorded answer about a feature is understood, amid made-up ones about its namespace.
    async fn feature(&self) -> bool {
        let ty = "azurerm_resource_provider_registration";
        let (server, azure) = self.in_its_subscription().await;
        let state = |word| on("GET ", 200, json!({"properties": {"state": word}}));
        let namespace = |request| on(request, 200, json!({"registrationState": "Registered"}));
        let on_record = self.exchange.body()["properties"]["state"].as_str().unwrap();
        let is_on = on_record == "Registered";
        let config = json!({"name": "N", "feature": {"name": "F", "registered": is_on}});
        if self.exchange.method() == "POST" {
            server.expect([state("Registered")]);
        }
        server.expect([self.exchange.step(&server)]);
        server.expect(on_record.ends_with("ing").then(|| state("Unregistered")));
        server.expect([namespace("POST /N/register"), namespace("GET /N"), state(on_record)]);
        succeeded(azure.create(ty, &azure.config(ty, config), None).await);
        server.finish();
        true
    }

    fn stored(&self) -> Object {
        stored(self.exchange.path())
    }

    async fn in_its_subscription(&self) -> (Server, Harness) {
        let (server, _) = keeping().await;
        let subscription_id = self.exchange.path().split('/').nth(2).unwrap().to_owned();
        let pinned = hullform_azure::Pinned { subscription_id, ..pinned(&server) };
        let azure = Harness::new(host(&[&server]), Some(pinned), json!({}));
        (server, azure)
    }
}

fn differences(a: &Value, b: &Value) -> Json {
    let names = a.entries().unwrap().keys().filter(|name| a.get(name) != b.get(name));
    names.map(|name| (name, json!([a.get(name).to_json(), b.get(name).to_json()]))).collect()
}

#[tokio::test]
async fn recorded_traffic_replays_with_no_error_and_no_false_diff() {
    let mut replayed: BTreeMap<&str, usize> = BTreeMap::new();
    for (name, recording) in files("recordings") {
        let all: Vec<_> =
            recording["exchanges"].as_array().into_iter().flatten().map(Exchange).collect();
        for (position, exchange) in all.iter().copied().enumerate() {
            println!("{name} {position}: {} {}", exchange.method(), exchange.path());
            let replay = Replay { exchange, later: &all[position + 1..] };
            let is_resource = exchange.path().split('/').count() % 2 == 1;
            let mut count = |what, done| *replayed.entry(what).or_default() += usize::from(done);
            match (exchange.method(), typed(exchange.path()).filter(|_| is_resource)) {
                _ if exchange.path().contains("/features/") => {
                    count("features", replay.feature().await)
                }
                ("PUT", Some(ty)) => count("typed writes", replay.put(ty).await),
                ("PUT", None) => count("azapi writes", replay.put(AZAPI).await),
                ("DELETE", Some(ty)) => count("deletes", replay.delete(ty).await),
                ("GET", Some(ty)) => count("reads", replay.get(ty).await),
                ("GET", None) => count("paged lists", replay.list().await),
                _ => {}
            }
        }
    }
    // Incomplete recordings are passed over, which must not hide a replay that stops happening.
    let at_least = [
        ("azapi writes", 5),
        ("deletes", 40),
        ("features", 2),
        ("paged lists", 1),
        ("reads", 83),
        ("typed writes", 54),
    ];
    for (what, count) in at_least {
        assert!(replayed[what] >= count, "too few {what}: {replayed:?}");
    }
}
