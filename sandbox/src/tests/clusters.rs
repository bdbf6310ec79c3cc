use reqwest::Method;
use serde_json::json;
use sysinfo::{Pid, ProcessesToUpdate};
use url::Url;

use super::support::{Azure, GROUP, cluster, cluster_body, eventually, send};
use crate::json::{Json, merged};
use crate::{Sandbox, down, files, processes};

fn server(kubeconfig: &str) -> Url {
    kubeconfig
        .lines()
        .find_map(|line| line.trim().strip_prefix("server: "))
        .unwrap()
        .parse()
        .unwrap()
}

#[tokio::test]
async fn a_cluster_from_creation_to_a_killed_daemon() {
    let azure = Azure::start().await;
    create(&azure).await;
    change_pools(&azure).await;
    change_cluster(&azure).await;

    let first = azure.kubeconfig().await;
    assert!(azure.sandbox.permits(&server(&first)));
    azure.complete(&azure.delete(&cluster()).await).await;
    assert_eq!(azure.server_count(), 0);
    assert!(!azure.sandbox.permits(&server(&first)));
    assert_eq!(azure.get(&GROUP.replace("/rg", "/MC_rg_aks_eastus")).await.status, 404);

    azure.complete(&azure.put(&cluster(), cluster_body()).await).await;
    assert_ne!(azure.kubeconfig().await, first);

    let dir = azure.sandbox.dir();
    let pid = Pid::from_u32(files::read_json(&dir.join("daemon.pid")).unwrap());
    assert!(
        processes::inspect(ProcessesToUpdate::Some(&[pid])).unwrap().process(pid).unwrap().kill()
    );
    eventually("the daemon is dead", async || Sandbox::open(dir).is_err()).await;
    assert_eq!(azure.server_count(), 4);
    down(dir).await.unwrap();
    assert_eq!(azure.server_count(), 0);
}

async fn create(azure: &Azure) {
    let creating = azure.put(&cluster(), cluster_body()).await;
    let early = &creating.body["properties"];
    assert_eq!((creating.status, creating.header("retry-after")), (201, None));
    assert_eq!(early["provisioningState"], "Creating");
    assert_eq!(early["agentPoolProfiles"][0]["upgradeSettings"]["maxSurge"], "10%");
    assert!(early["identityProfile"].is_null());
    let overlapping = azure.put(&format!("{}/agentPools/gpu", cluster()), json!({})).await;
    assert_eq!(overlapping.bare_error(), (409, "OperationNotAllowed"));

    azure.complete(&creating).await;
    let poll = creating.header("azure-asyncoperation").unwrap();
    assert_eq!(azure.get(poll).await.body["error"]["code"], "NotLatestOperation");
    assert_eq!(azure.get(poll.split('&').next().unwrap()).await.status, 404);
    let late = azure.get(&cluster()).await.body;
    assert!(late["properties"]["identityProfile"]["kubeletidentity"]["objectId"].is_string());
    assert_eq!(
        azure.get(&GROUP.replace("/rg", "/MC_rg_aks_eastus")).await.body["managedBy"],
        late["id"]
    );
}

async fn change_pools(azure: &Azure) {
    let gpu = format!("{}/agentPools/gpu", cluster());
    let put = async |properties| azure.put(&gpu, json!({"properties": properties})).await;
    assert_eq!(azure.get(&gpu).await.bare_error(), (404, "NotFound"));
    azure
        .complete(&put(json!({"vmSize": "Standard_NC6s_v3", "nodeLabels": {"a": "b"}})).await)
        .await;
    let resized = put(json!({"vmSize": "Standard_NC12s_v3"})).await;
    assert_eq!(resized.bare_error(), (400, "PropertyChangeNotAllowed"));
    azure.complete(&put(json!({"count": 0, "nodeLabels": {}})).await).await;
    assert!(azure.get(&gpu).await.body["properties"]["nodeLabels"].is_null());

    let stale = azure.get(&cluster()).await.body;
    azure.complete(&azure.delete(&gpu).await).await;
    assert_eq!(azure.put(&cluster(), stale).await.bare_error(), (400, "BadRequest"));
    let last = azure.delete(&format!("{}/agentPools/system", cluster())).await;
    assert_eq!(last.bare_error(), (400, "OperationNotAllowed"));
}

async fn change_cluster(azure: &Azure) {
    let read = azure.get(&cluster()).await.body;
    let renamed = merged(read.clone(), json!({"properties": {"dnsPrefix": "other"}}));
    assert_eq!(
        azure.put(&cluster(), renamed).await.bare_error(),
        (400, "PropertyChangeNotAllowed")
    );

    let tagged = merged(read.clone(), json!({"tags": {"team": "ml"}}));
    let put = || {
        azure.request(Method::PUT, &cluster()).header("if-match", read["eTag"].text()).json(&tagged)
    };
    azure.complete(&send(put()).await).await;
    assert_eq!(send(put()).await.bare_error(), (412, "PreconditionFailed"));
    let after = azure.get(&cluster()).await.body;
    assert_eq!(after["tags"], json!({"team": "ml"}));
    assert_eq!(after["identity"], read["identity"]);
    assert_eq!(after["properties"]["oidcIssuerProfile"], read["properties"]["oidcIssuerProfile"]);
}
