//! What a plan says of Azure objects that the configuration does not tie together.

use crate::support::{Folder, Rehearsal};

const MAIN: &str = r#"
resource "azurerm_resource_group" "main" {
  name     = "rg"
  location = "eastus"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "aks"
  dns_prefix          = "aks"
  location            = "westus3"
  resource_group_name = azurerm_resource_group.main.name
  identity { type = "SystemAssigned" }

  default_node_pool {
    name    = "system"
    vm_size = "Standard_D4s_v5"
  }
}
"#;

#[test]
fn replacing_a_group_replaces_the_cluster_in_it_and_needs_consent() {
    let run = Rehearsal::start(Folder::with(MAIN));
    run.ok(&["sandbox", "set", "-hollow-clusters=true"]);
    run.apply(&[]).never_says("holds it");
    run.edit("main.tf", "eastus", "westus2");
    let both = ["kubernetes_cluster", "resource_group"];
    assert_eq!(run.changes(&[]), both.map(|ty| format!("azurerm_{ty}.main: delete, create")));
    run.fails(&["apply", "plan.out"]).says(&["-allow-loss=azurerm_kubernetes_cluster.main"]);
    run.ok(&["apply", "-allow-loss=azurerm_kubernetes_cluster.main", "plan.out"]);
    run.assert_converged(&[]);
}
