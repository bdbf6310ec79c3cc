use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use reqwest::Method;
use serde_json::json;

use super::support::{
    Azure, CONTRIBUTOR, GROUP, assignment, cluster, cluster_body, contributor, identity, send,
};
use crate::json::{Json, merged};

#[tokio::test]
async fn secrets_and_tokens_are_checked() {
    let mut azure = Azure::start().await;
    let refused = azure.sign_in(azure.sandbox.client_id(), ("client_secret", "wrong")).await;
    assert_eq!((refused.status, refused.body["error"].text()), (401, "invalid_client"));
    let elsewhere = azure.get("/subscriptions/other/resourceGroups/rg").await;
    assert_eq!(elsewhere.error(), (404, "SubscriptionNotFound"));
    azure.token.push('x');
    assert_eq!(azure.get(GROUP).await.error(), (401, "InvalidAuthenticationToken"));
}

#[tokio::test]
async fn an_assertion_needs_a_credential_and_its_token_needs_a_role() {
    let mut azure = Azure::start().await;
    let robot = azure.create_identity().await;
    let claims =
        json!({"iss": "https://ci.invalid", "sub": "main", "aud": ["api://AzureADTokenExchange"]});
    let jwt = format!("e30.{}.x\n", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()));
    let sign_in = async |azure: &Azure| {
        azure.sign_in(robot["clientId"].text(), ("client_assertion", &jwt)).await
    };

    azure.federate("other", "https://ci.invalid", "other").await;
    assert!(sign_in(&azure).await.body["error_description"].text().starts_with("AADSTS700213"));
    azure.federate("main", "https://ci.invalid", "main").await;
    let grant = contributor(&robot["principalId"], Some("ServicePrincipal"));
    assert_eq!(azure.put(&assignment(&identity(), 1), grant.clone()).await.status, 201);

    azure.token = sign_in(&azure).await.body["access_token"].text().to_owned();
    assert_eq!(azure.get(&identity()).await.status, 200);
    assert_eq!(azure.get(GROUP).await.error(), (403, "AuthorizationFailed"));
    assert_eq!(
        azure.put(&assignment(&identity(), 2), grant).await.error(),
        (403, "AuthorizationFailed")
    );
}

#[tokio::test]
async fn a_group_lists_its_contents_and_takes_them_with_it() {
    let azure = Azure::start().await;
    let moved = azure.put(GROUP, json!({"location": "westus"})).await;
    assert_eq!(moved.error(), (409, "InvalidResourceGroupLocation"));
    let created = azure.put(&identity(), json!({"location": "eastus"})).await;
    let lower_case = identity().replace("resourceGroups", "resourcegroups");
    assert_eq!((created.status, created.header("location")), (201, Some(&*lower_case)));

    let first = azure.get(&format!("{}/resources", GROUP.to_uppercase())).await.body;
    assert_eq!(first["value"][0]["id"], lower_case);
    assert_eq!(azure.get(first["nextLink"].text()).await.body, json!({"value": []}));

    let deleting = azure.delete(GROUP).await;
    assert_eq!((deleting.status, deleting.header("retry-after")), (202, Some("1")));
    azure.complete(&deleting).await;
    assert_eq!(azure.delete(&identity()).await.error(), (404, "ResourceGroupNotFound"));
    azure.put(GROUP, json!({"location": "westus"})).await;
    assert_eq!(azure.get(&identity()).await.error(), (404, "ResourceNotFound"));
}

#[tokio::test]
async fn federated_credentials_are_serial_distinct_and_at_most_twenty() {
    let azure = Azure::start().await;
    azure.create_identity().await;
    let write = async |number: u8| {
        azure.federate(&format!("fic{number}"), "https://a.invalid", &number.to_string()).await
    };
    super::support::eventually("two writes overlap", async || {
        let (a, b) = tokio::join!(write(0), write(1));
        a.status == 409 || b.status == 409
    })
    .await;
    for number in 0..20 {
        assert!(write(number).await.status < 300);
    }
    assert_eq!(write(20).await.error(), (400, "BadRequest"));
    assert_eq!(write(19).await.status, 200);
    assert_eq!(
        azure.federate("fic19", "https://a.invalid", "0").await.error(),
        (400, "BadRequest")
    );
}

#[tokio::test]
async fn role_assignments_wait_for_principals_and_refuse_duplicates() {
    let azure = Azure::start().await;
    let roles = format!("{GROUP}/providers/Microsoft.Authorization/roleDefinitions");
    let found = azure.get(&format!("{roles}?%24filter=roleName+eq%20'Contributor'")).await.body;
    assert_eq!((found["value"].items().len(), found["value"][0]["name"].text()), (1, CONTRIBUTOR));

    let principal = &azure.create_identity().await["principalId"];
    let grant = async |number, kind| {
        azure.put(&assignment(GROUP, number), contributor(principal, kind)).await
    };
    assert_eq!(grant(1, None).await.error(), (400, "PrincipalNotFound"));
    assert_eq!(grant(1, Some("ServicePrincipal")).await.status, 201);
    assert_eq!(grant(2, Some("ServicePrincipal")).await.error(), (409, "RoleAssignmentExists"));
    let inherited = azure
        .get(&format!("{}/providers/Microsoft.Authorization/roleAssignments", identity()))
        .await;
    assert_eq!(inherited.body["value"][0]["id"], assignment(GROUP, 1));

    assert_eq!(azure.delete(&assignment(GROUP, 1)).await.status, 200);
    assert_eq!(azure.delete(&assignment(GROUP, 1)).await.status, 204);
    azure.delete(&identity()).await;
    assert_eq!(grant(1, Some("ServicePrincipal")).await.error(), (400, "PrincipalNotFound"));
}

#[tokio::test]
async fn malformed_requests_are_refused_and_create_nothing() {
    let azure = Azure::start().await;
    let pool = |pool| json!({"properties": {"agentPoolProfiles": [pool]}});
    for flaw in [
        json!({"location": "atlantis"}),
        json!({"identity": 7}),
        json!({"properties": []}),
        json!({"properties": {"dnsPrefix": null}}),
        json!({"properties": {"kubernetesVersion": "latest"}}),
        json!({"properties": {"oidcIssuerProfile": "yes"}}),
        pool(json!("system")),
        pool(json!({"name": "user", "mode": "User"})),
        pool(json!({"name": "Not-A-Name", "mode": "System"})),
        pool(json!({"name": "system", "mode": "System", "count": -1})),
        pool(json!({"name": "system", "mode": "System", "nodeTaints": ["sku"]})),
    ] {
        assert_eq!(
            azure.put(&cluster(), merged(cluster_body(), flaw.clone())).await.status,
            400,
            "{flaw}"
        );
    }
    for path in
        ["/", "/providers", "/%ff/providers/x", &format!("{GROUP}/providers/a/b/c/providers")]
    {
        for method in [Method::GET, Method::PUT, Method::POST, Method::DELETE] {
            let answer = send(azure.request(method, path).json(&json!({}))).await;
            assert!(matches!(answer.status, 400 | 404), "{path}: {answer:?}");
        }
    }
    let groups = azure.get(GROUP.trim_end_matches("/rg")).await;
    assert_eq!(groups.body["value"].items().len(), 1);
}
