//! Behind a proxy and a private CA, and what `HULLFORM_LOG` says of it.

use serde_json::json;

use crate::support::proxy::Proxy;
use crate::support::servers::{Request, Response};
use crate::support::{Folder, Watch};

const HOSTS: [&str; 5] = ["azure.test", "login.test", "blobs.test", "cluster.test", "charts.test"];

const MAIN: &str = r#"
terraform {
  backend "azurerm" {
    blob_endpoint  = "https://blobs.test"
    container_name = "states"
    key            = "main"
  }
}
provider "kubernetes" {
  host  = "https://cluster.test"
  token = "canarybird-cluster"
}
data "azurerm_resource_group" "a" { name = "private-name" }
data "kubernetes_namespace" "a" {
  metadata { name = "private-name" }
}
variable "login" {}
resource "helm_release" "a" {
  name       = "a"
  repository = "https://me:${var.login}@charts.test/private-name"
  chart      = "a"
}
"#;

fn answer(request: &Request) -> Response {
    let body = match request.path.split('?').next().unwrap() {
        "/metadata/endpoints" => json!({
            "resourceManager": "https://azure.test",
            "authentication": {"loginEndpoint": "https://login.test"},
        }),
        "/tenant/oauth2/v2.0/token" => json!({
            "token_type": "Bearer", "access_token": "canarybird-token",
            "expires_in": 3600, "ext_expires_in": 3600,
        }),
        "/api/v1/namespaces/kube-system" => json!({"metadata": {"uid": "1"}}),
        "/api/v1" => json!({"resources": [{"name": "namespaces", "kind": "Namespace"}]}),
        _ => return Response::new(404, "").with("x-ms-error-code: BlobNotFound"),
    };
    Response::new(200, body.to_string())
}

fn behind(proxy: &Proxy) -> Folder {
    let mut folder = Folder::with(MAIN);
    folder.write("../roots.pem", &proxy.ca_pem);
    folder.script("../bin/helm", "echo v3.19.0");
    folder.env.extend([
        ("PATH", folder.path("../bin").into()),
        ("SSL_CERT_FILE", folder.path("../roots.pem").into()),
        // With no scheme, and with the stray comma that `NO_PROXY=$NO_PROXY,…` leaves.
        ("https_proxy", format!("me:canarybird%40proxy@{}", proxy.address).into()),
        ("NO_PROXY", ",other.test".into()),
        ("ARM_METADATA_HOSTNAME", "azure.test".into()),
        ("ARM_SUBSCRIPTION_ID", "subscription".into()),
        ("ARM_TENANT_ID", "tenant".into()),
        ("ARM_CLIENT_ID", "client".into()),
        ("ARM_CLIENT_SECRET", "canarybird-secret".into()),
        ("TF_VAR_login", "canarybird-login".into()),
        ("ARM_SAS_TOKEN", "sv=1&sig=canarybird-signature".into()),
    ]);
    folder
}

#[test]
fn every_service_is_reached_through_the_proxy_and_traced() {
    let (proxy, watch) = (Proxy::start(&HOSTS, answer), Watch::for_canaries());
    let mut folder = behind(&proxy);
    watch.clears(folder.fails(&["plan"])).never_says(" -> ");
    for host in HOSTS {
        assert!(proxy.tunnel_to(host).contains("Basic bWU6Y2FuYXJ5YmlyZEBwcm94eQ=="), "{host}");
    }

    folder.env.insert("HULLFORM_LOG", "debug".into());
    let run = watch.clears(folder.fails(&["plan"])).says(&[
        "] blob GET https://blobs.test/states/main?… -> 404 in ",
        "] sign-in POST https://login.test/tenant/oauth2/v2.0/token -> 200",
        "] azure GET https://azure.test/subscriptions/<",
        "] kubernetes GET https://cluster.test/api/v1 -> 200",
        "] charts GET https://charts.test/<",
    ]);
    assert!(!run.stderr.lines().any(|line| line.contains(" -> ") && line.contains("private-name")));

    folder.env.insert("HULLFORM_LOG", "names".into());
    watch.clears(folder.fails(&["plan"])).says(&["/resourceGroups/private-name?api-version="]);
}

#[test]
fn a_ca_that_is_not_trusted_is_named_as_the_cause() {
    let proxy = Proxy::start(&HOSTS, answer);
    let mut folder = behind(&proxy);
    folder.write("../roots.pem", Proxy::start(&HOSTS[..1], answer).ca_pem);
    folder.write("main.tf", r#"data "azurerm_resource_group" "a" { name = "a" }"#);
    folder.fails(&["plan"]).says(&["invalid peer certificate", "SSL_CERT_FILE"]);

    folder.env.insert("https_proxy", "http://me:canarybird@[".into());
    Watch::for_canaries().clears(folder.fails(&["plan"])).says(&["invalid HTTPS_PROXY"]);
}
