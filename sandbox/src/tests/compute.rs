//! Single machines, restricted sizes and prices.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::support::{
    Azure, GROUP, SUBSCRIPTION, assignment, cluster, cluster_body, contributor, identity, send,
};
use crate::Conditions;
use crate::json::{Json, merged};

const A100: &str = "Standard_NC24ads_A100_v4";
const FAMILY: &str = "StandardNCADSA100v4Family";

fn machine(name: &str) -> String {
    format!("{GROUP}/providers/Microsoft.Compute/virtualMachines/{name}")
}

fn machine_body(priority: &str) -> Value {
    let properties = json!({"hardwareProfile": {"vmSize": A100}, "priority": priority});
    json!({"location": "eastus", "tags": {"owner": "me"}, "properties": properties})
}

#[tokio::test]
async fn machines_draw_on_quota_until_they_are_deleted() {
    let azure = Azure::start().await;
    azure
        .set(Conditions { quota: [(FAMILY.to_owned(), 24)].into(), ..Conditions::default() })
        .await;
    azure.make(&machine("a"), machine_body("Regular")).await;
    azure.make(&machine("spot"), machine_body("Spot")).await;
    assert_eq!(azure.put(&machine("b"), machine_body("Regular")).await.error().1, "QuotaExceeded");

    let usages = format!("{SUBSCRIPTION}/providers/Microsoft.Compute/locations/eastus/usages");
    let usages = azure.get(&usages).await.body;
    let used = usages["value"].items().iter().filter(|it| it["currentValue"] == 24);
    let used: Vec<_> = used.map(|it| it["name"]["value"].text()).collect();
    assert_eq!(used, [FAMILY, "cores", "lowPriorityCores"]);
    let listed = azure.get(&machine("")).await.body;
    assert_eq!(listed["value"].items().len(), 2);
    assert_eq!(listed["value"][0]["tags"]["owner"], "me");

    azure.complete(&azure.delete(&machine("a")).await).await;
    azure.make(&machine("b"), machine_body("Regular")).await;
}

#[tokio::test]
async fn a_machine_takes_a_role_on_what_it_names() {
    let mut azure = Azure::start().await;
    let robot = azure.create_identity().await;
    azure.federate("main", "https://ci.invalid", "main").await;
    let group = format!("{GROUP}2");
    azure.put(&group, json!({"location": "eastus"})).await;
    let grant = contributor(&robot["principalId"], Some("ServicePrincipal"));
    assert_eq!(azure.put(&assignment(&group, 1), grant).await.status, 201);
    let claims =
        json!({"iss": "https://ci.invalid", "sub": "main", "aud": ["api://AzureADTokenExchange"]});
    let jwt = format!("e30.{}.x", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()));
    let signed_in = azure.sign_in(robot["clientId"].text(), ("client_assertion", &jwt)).await;
    azure.token = signed_in.body["access_token"].text().to_owned();

    let (id, body) = (machine("a").replace(GROUP, &group), machine_body("Regular"));
    let assigned = json!({"identity": {"userAssignedIdentities": {identity(): {}}}});
    let refusal = azure.put(&id, merged(body.clone(), assigned)).await;
    assert_eq!(refusal.error(), (403, "LinkedAuthorizationFailed"));
    assert_eq!(azure.put(&machine("a"), body.clone()).await.error(), (403, "AuthorizationFailed"));
    azure.make(&id, body).await;
}

#[tokio::test]
async fn a_restricted_size_is_listed_as_such_and_refused() {
    let azure = Azure::start().await;
    let restricted = [A100, "Standard_D4s_v5"].map(str::to_owned).into();
    azure.set(Conditions { restricted, ..Conditions::default() }).await;
    let skus =
        format!("{SUBSCRIPTION}/providers/Microsoft.Compute/skus?$filter=location eq 'eastus'");
    let skus = azure.get(&skus).await.body;
    let withheld =
        |sku: &&Value| sku["restrictions"][0]["reasonCode"] == "NotAvailableForSubscription";
    let names: Vec<_> =
        skus["value"].items().iter().filter(withheld).map(|it| &it["name"]).collect();
    assert_eq!(names, ["Standard_D4s_v5", A100]);
    assert_eq!(azure.put(&machine("a"), machine_body("Spot")).await.error().1, "SkuNotAvailable");
    assert_eq!(azure.put(&cluster(), cluster_body()).await.bare_error().1, "SkuNotAvailable");
}

#[tokio::test]
async fn prices_need_no_sign_in_and_come_in_pages() {
    let azure = Azure::start().await;
    let filter = format!(
        "serviceName eq 'Virtual Machines' and priceType eq 'Consumption' and \
         armRegionName eq 'eastus' and (armSkuName eq '{A100}' or armSkuName eq 'Standard_Typo')"
    );
    let url = azure.sandbox.resource_manager().join("/api/retail/prices").unwrap();
    let ask = async |filter: &str| {
        send(azure.client.get(url.clone()).query(&[("$filter", filter)])).await
    };
    let first = ask(&filter).await.body;
    let second = send(azure.client.get(first["NextPageLink"].text())).await.body;
    assert!(first["Items"].items().iter().all(|it| it["productName"].text().ends_with(" Windows")));
    let linux = second["Items"].items().iter().map(|it| json!([it["skuName"], it["retailPrice"]]));
    let expected = json!([
        ["NC24ads A100 v4 Low Priority", 0.8],
        ["NC24ads A100 v4 Spot", 0.64],
        ["NC24ads A100 v4", 3.2],
    ]);
    assert_eq!((linux.collect::<Value>(), &second["NextPageLink"]), (expected, &Value::Null));

    assert_eq!(ask("colour eq 'red'").await.status, 400);
    azure.set(Conditions { no_prices: true, ..Conditions::default() }).await;
    assert_eq!(ask(&filter).await.status, 503);
}
