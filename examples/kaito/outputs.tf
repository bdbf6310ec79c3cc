output "resource_group" {
  value = azurerm_resource_group.main.name
}

output "cluster" {
  value = azurerm_kubernetes_cluster.main.name
}

output "workspace" {
  value = {
    name  = kaito_workspace.phi.name
    state = kaito_workspace.phi.state
    nodes = kaito_workspace.phi.worker_nodes
  }
}
