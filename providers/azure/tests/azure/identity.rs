//! Identities, their federated credentials and their roles.

use hullform_model::provider::{Capability, Subject};
use hullform_model::value::Origin;
use hullform_model::{InstanceAddress, Json, Path, Type, Value};
use serde_json::json;

use crate::harness::*;
use crate::server::{absent, on, refuse};

const IDENTITY: &str = "azurerm_user_assigned_identity";
const ROLE: &str = "azurerm_role_assignment";
const ID: &str = "/subscriptions/sub/resourceGroups/rg/providers/Microsoft.ManagedIdentity/userAssignedIdentities/gpu";

fn credential(azure: &Harness) -> Value {
    azure.config(
        CREDENTIAL,
        json!({"name": "fed", "issuer": "i", "subject": "s", "audience": ["a"]}),
    )
}

fn role(azure: &Harness) -> Value {
    let config = json!({"scope": GROUP_ID, "role_definition_name": "Bob's", "principal_id": "P"});
    azure.config(ROLE, config)
}

fn definitions() -> Json {
    json!({"value": [{"id": "/subscriptions/sub/roleDefinitions/r"}]})
}

#[tokio::test]
async fn an_unchanged_identity_still_gives_its_aliases() {
    let (server, azure) = connected().await;
    let live = json!({"location": "eastus", "properties": {"clientId": "C", "principalId": "P"}});
    server.expect([on("GET /gpu", 200, live)]);
    let object = azure.session.import(IDENTITY, ID).await.unwrap();
    let config =
        json!({"name": "gpu", "resource_group_name": "RG", "location": "eastus", "tags": {}});
    let config = azure.config(IDENTITY, config);
    azure.assert_unchanged(IDENTITY, &object, &config).await;
    let planned = azure.plan(IDENTITY, Some(&object), &config).await.unwrap();
    assert_eq!(planned.links.aliases, [&ID.to_lowercase(), "c", "p"]);
}

#[tokio::test]
async fn an_identity_that_does_not_exist_yet_is_linked_to_with_no_connection() {
    let azure = Harness::new(host(&[]), None, json!({"use_cli": false}));
    let address: InstanceAddress = format!("{IDENTITY}.gpu").parse().unwrap();
    let origin = Origin { address: address.clone(), path: Path::attribute("id") };
    let unknown = Value::unknown_from(Type::String, origin);
    for (ty, config, kind) in [
        (
            CREDENTIAL,
            credential(&azure).with("parent_id", unknown.clone()),
            Capability::FEDERATED_CREDENTIAL,
        ),
        (ROLE, role(&azure).with("principal_id", unknown), Capability::ROLE),
    ] {
        let planned = azure.plan(ty, None, &config).await.unwrap();
        let subject = Subject::Instance(address.clone());
        assert_eq!(planned.links.provides, [Capability { kind, subject, within: None }]);
        assert!(planned.value.get("id").is_unknown() && planned.identity.is_none());
    }
}

#[tokio::test]
async fn a_credential_names_its_identity_either_way() {
    let (server, azure) = connected().await;
    let live = json!({"properties": {"issuer": "i", "subject": "s", "audiences": ["a"]}});
    let put = on("PUT /gpu/federatedIdentityCredentials/fed", 201, live.clone());
    server.expect([absent("GET /fed"), put, on("GET /fed", 200, live.clone())]);
    let old = credential(&azure).with("parent_id", ID).with("resource_group_name", "rg");
    let object = succeeded(azure.create(CREDENTIAL, &old, None).await);
    assert_eq!(server.puts()[0].body, live);
    assert_eq!(azure.session.delete_locks(CREDENTIAL, &object), [ID.to_lowercase()]);

    let new = credential(&azure).with("user_assigned_identity_id", ID);
    azure.assert_unchanged(CREDENTIAL, &object, &new).await;
    for wrong in
        [credential(&azure), new.with("parent_id", ID), old.with("resource_group_name", "x")]
    {
        assert_eq!(azure.plan(CREDENTIAL, None, &wrong).await.unwrap_err().len(), 1);
    }
}

#[tokio::test]
async fn a_role_is_found_by_name_and_waits_for_its_principal() {
    let (server, azure) = connected().await;
    let role_id = &definitions()["value"][0]["id"];
    let live = json!({"properties": {"principalId": "p", "roleDefinitionId": role_id}});
    server.expect([
        absent("GET "),
        on("GET /roleDefinitions", 200, definitions()),
        refuse("PUT ", 400, "PrincipalNotFound"),
        on("PUT ", 201, live.clone()),
        absent("GET "),
        on("GET ", 200, live),
    ]);
    let object = succeeded(azure.create(ROLE, &role(&azure), None).await);
    let seen = server.finish();
    assert!(seen[1].uri.ends_with("filter=roleName+eq+%27Bob%27%27s%27"), "{}", seen[1].uri);
    assert_eq!(
        seen[3].body,
        json!({"properties": {"principalId": "P", "roleDefinitionId": role_id}})
    );
    azure.assert_unchanged(ROLE, &object, &role(&azure)).await;
    assert_eq!(azure.plan(ROLE, None, &role(&azure)).await.unwrap().identity, object.identity);
}

#[tokio::test]
async fn the_same_grant_under_another_name_is_offered_for_import() {
    let (server, azure) = connected().await;
    let grant = json!({"scope": GROUP_ID, "principalId": "p", "roleDefinitionId": "/x/R"});
    server.expect([
        absent("GET "),
        on("GET /roleDefinitions", 200, definitions()),
        refuse("PUT ", 409, "RoleAssignmentExists"),
        on("GET /roleAssignments", 200, json!({"value": [{"id": "/twin", "properties": grant}]})),
        absent("GET "),
    ]);
    let problem = failed(azure.create(ROLE, &role(&azure), None).await);
    assert!(problem.hint.as_ref().unwrap().contains("id = \"/twin\""));
}

#[tokio::test]
async fn a_cluster_needs_its_namespace_and_the_roles_of_its_identity() {
    let azure = Harness::new(host(&[]), None, json!({"use_cli": false}));
    let plan = async |ty, json| azure.plan(ty, None, &azure.config(ty, json)).await.unwrap().links;
    let identity = json!({"identity": {"type": "UserAssigned", "identity_ids": [ID]}});
    let needs = plan(CLUSTER, with(cluster(), identity)).await.needs;
    let namespace = json!({"name": "microsoft.containerservice"});
    let registered = plan("azurerm_resource_provider_registration", namespace).await.provides;
    let subject = Subject::Named(ID.to_lowercase());
    let role = Capability { kind: Capability::ROLE, subject, within: None };
    let needed: Vec<_> = needs.into_iter().map(|need| need.capability).collect();
    assert_eq!(needed, [role, registered[0].clone()]);
}
