use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::support::{Azure, assignment, cluster, cluster_body, send};
use crate::https;
use crate::json::{Json, merged};

const SERVER_APPLICATION: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";
const RBAC_CLUSTER_ADMIN: &str = "b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b";
const OWNER: &str = "5a4db0c5-0000-4000-8000-000000000004";

#[tokio::test]
async fn the_api_server_takes_tokens_for_aks_and_heeds_azure_roles() {
    let azure = Azure::start().await;
    let entra = json!({"managed": true, "enableAzureRBAC": true});
    let settings = json!({"properties": {"aadProfile": entra, "disableLocalAccounts": true}});
    azure.make(&cluster(), merged(cluster_body(), settings)).await;
    let admin = azure.post(&format!("{}/listClusterAdminCredential", cluster()), json!({})).await;
    assert_eq!(admin.bare_error(), (400, "BadRequest"));
    let kubeconfig = azure.kubeconfig().await;
    assert!(kubeconfig.contains(SERVER_APPLICATION) && !kubeconfig.contains("client-key-data"));

    let field = |name| kubeconfig.lines().find_map(|line| line.trim().strip_prefix(name)).unwrap();
    let ca = BASE64_STANDARD.decode(field("certificate-authority-data: ")).unwrap();
    let client = https::client(&String::from_utf8(ca).unwrap()).unwrap();
    let nodes = format!("{}/api/v1/nodes", field("server: "));
    let status = async |token: &str| send(client.get(&nodes).bearer_auth(token)).await.status;
    let status_with_new_token = async || {
        let secret = ("client_secret", azure.sandbox.client_secret());
        let answer = azure.sign_in_to(SERVER_APPLICATION, azure.sandbox.client_id(), secret).await;
        status(answer.body["access_token"].text()).await
    };
    assert_eq!(status(&azure.token).await, 401);
    assert_eq!(status_with_new_token().await, 403);
    let grant =
        json!({"properties": {"roleDefinitionId": RBAC_CLUSTER_ADMIN, "principalId": OWNER}});
    assert_eq!(azure.put(&assignment(&cluster(), 1), grant).await.status, 201);
    assert_eq!(status_with_new_token().await, 200);
}
