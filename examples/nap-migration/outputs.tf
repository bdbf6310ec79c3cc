output "resource_group" {
  value = azurerm_kubernetes_cluster.main.resource_group_name
}

output "cluster" {
  value = azurerm_kubernetes_cluster.main.name
}

output "node_pool" {
  value = karpenter_node_pool.general.name
}

output "workload_nodes" {
  description = "The nodes on which each workload was seen."
  value       = { for workload, check in kubernetes_workload_check.moved : workload => check.nodes }
}
