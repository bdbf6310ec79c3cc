output "resource_group" {
  value = azurerm_resource_group.main.name
}

output "cluster" {
  value = azurerm_kubernetes_cluster.main.name
}

output "gpus_per_node" {
  description = "The nodes that offered GPUs, and how many, after the last change to the pool or the release, or run of the test."
  value       = terraform_data.gpus_per_node.output
}

output "cuda_test_log" {
  description = "What nvidia-smi printed."
  value       = one(kubernetes_smoke_test.cuda[*].log)
}
