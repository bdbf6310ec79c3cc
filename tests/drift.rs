//! `hullform drift`: its three exit codes, and what it prints.

use reqwest::Method;
use serde_json::json;

use crate::support::{Folder, Rehearsal};

const IDENTITY: &str = r#"
variable "team" {}

resource "azurerm_resource_group" "main" {
  name     = "rg"
  location = "eastus"
  tags     = { team = var.team }
}

resource "azurerm_user_assigned_identity" "app" {
  name                = "app"
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
}
"#;

#[test]
fn drift_tells_clean_from_drifted_from_unknown_and_writes_nothing() {
    let run = Rehearsal::start(Folder::with(IDENTITY));
    run.fails(&["drift"]).says(&["nothing to check"]);
    run.apply(&["-var=team=ml"]);
    run.edit("main.tf", "name                = \"app\"", "name = \"unapplied\"");
    run.ok(&["drift"]).says(&["No drift in 2 objects."]);

    let state = run.ok(&["show", "-json"]).stdout;
    let path = "resourceGroups/rg/providers/Microsoft.ManagedIdentity/userAssignedIdentities/app";
    run.azure(Method::DELETE, &format!("{path}?api-version=2023-01-31"));
    run.run(&["drift"])
        .exits_with(2)
        .says(&["azurerm_user_assigned_identity.app is gone", "Drift in 1 of 2 objects."]);
    let found = run.run(&["drift", "-json"]).exits_with(2).json();
    assert_eq!(found["status"], "drifted");
    assert_eq!(found["resource_drift"][0]["change"]["actions"], json!(["delete"]));
    assert_eq!(run.ok(&["show", "-json"]).stdout, state);

    run.ok(&["sandbox", "set", "-server-errors=100"]);
    let found = run.fails(&["drift", "-json"]).json();
    assert_eq!(found["status"], "incomplete");
    assert_eq!(found["unread"].as_array().unwrap().len(), 2);
}
