//! `doctor`, on a bare machine and against the sandbox's Azure.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::json;

use crate::support::{Folder, Rehearsal, Watch};

#[test]
fn on_a_bare_machine_it_says_how_to_mend_each_thing() {
    let mut folder = Folder::new();
    folder.fails(&["doctor"]).says(&[
        "failed   Sign-in: no Azure subscription",
        "To mend it: set ARM_SUBSCRIPTION_ID",
        "warning  Rights: not checked",
        "failed   Helm: helm is missing",
        "To mend it: install Helm",
        "ok       State: hullform.state",
        "Missing: etcd, kube-apiserver",
        "To mend it: `hullform sandbox up`",
    ]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);

    folder.env.insert("ARM_SUBSCRIPTION_ID", "a".into());
    folder.env.insert("PATH", folder.path("bin").into());
    folder.script("bin/helm", "echo v3.1.0");
    folder.fails(&["doctor"]).says(&["run `az login`", "unsupported helm version"]);
}

#[test]
fn only_what_the_configuration_needs_can_fail() {
    let mut folder = Folder::with(r#"resource "terraform_data" "a" {}"#);
    folder.env.insert("HULLFORM_PASSPHRASE", "the right one".into());
    folder.apply(&[]);
    folder.ok(&["doctor"]).says(&["Sign-in: not needed", "Helm: not needed", "(objects: 1)"]);

    folder.env.remove("HULLFORM_PASSPHRASE");
    folder.write("more.tf", "locals { a = var.missing }");
    let run = folder.fails(&["doctor"]);
    run.says(&["failed   Configuration", "failed   State", "HULLFORM_PASSPHRASE"]);
}

const CALLERS: &str = r#"
data "azurerm_subscription" "this" {}
resource "azurerm_resource_group" "main" {
  name     = "callers"
  location = "eastus"
}
resource "azurerm_user_assigned_identity" "caller" {
  name                = "caller"
  resource_group_name = azurerm_resource_group.main.name
  location            = "eastus"
}
resource "azurerm_federated_identity_credential" "caller" {
  name                      = "caller"
  user_assigned_identity_id = azurerm_user_assigned_identity.caller.id
  issuer                    = "https://issuer.test"
  subject                   = "caller"
  audience                  = ["api://AzureADTokenExchange"]
}
variable "roles" { type = set(string) }
resource "azurerm_role_assignment" "caller" {
  for_each             = var.roles
  scope                = data.azurerm_subscription.this.id
  role_definition_name = each.key
  principal_id         = azurerm_user_assigned_identity.caller.principal_id
  principal_type       = "ServicePrincipal"
}
output "client_id" { value = azurerm_user_assigned_identity.caller.client_id }
"#;

#[test]
fn rights_are_those_of_whoever_the_provider_block_signs_in_as() {
    let owner = Rehearsal::start(Folder::with(CALLERS));
    let healthy = ["Sign-in: with a client secret", "Rights: enough to plan and apply", "Helm: 3."];
    Watch::only(owner.sandbox.client_secret()).clears(owner.ok(&["doctor"])).says(&healthy);

    owner.apply(&["-var=roles=[]"]);
    let client = format!("-var=client={}", owner.ok(&["output", "-raw", "client_id"]).stdout);
    let mut caller = Folder::with(CALLERS);
    caller.write(
        "provider.tf",
        "variable \"client\" {}\nprovider \"azurerm\" { client_id = var.client }",
    );
    owner.lend_azure(&mut caller);
    caller.fails(&["doctor"]).says(&["pass it with -var"]);
    caller.fails(&["doctor", &client]).says(&["failed   Sign-in: cannot sign in"]);

    caller.env.remove("ARM_CLIENT_SECRET");
    let claims =
        json!({"iss": "https://issuer.test", "sub": "caller", "aud": "api://AzureADTokenExchange"});
    let token = format!("e30.{}.e30", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()));
    caller.env.insert("ARM_OIDC_TOKEN", token.into());
    caller.fails(&["doctor", &client]).says(&["Sign-in: by OIDC", "--role 'Reader'"]);
    owner.apply(&["-var=roles=[\"Reader\"]"]);
    caller.ok(&["doctor", &client]).says(&["resourceGroups/write", "--role 'Contributor'"]);
    owner.apply(&["-var=roles=[\"Contributor\"]"]);
    let run = caller.ok(&["doctor", &client]).never_says("resourceGroups/write");
    run.says(&["roleAssignments/write", "--role 'Role Based Access Control Administrator'"]);
}
