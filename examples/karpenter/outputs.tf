output "resource_group" {
  value = azurerm_kubernetes_cluster.main.resource_group_name
}

output "cluster" {
  value = azurerm_kubernetes_cluster.main.name
}

output "node_pool" {
  value = karpenter_node_pool.general.name
}
