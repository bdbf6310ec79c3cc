output "infra_id" {
  value = random_id.infra.hex
}

output "resource_group" {
  description = "Where the hosted cluster's machines are."
  value       = module.infrastructure.resource_group_name
}

output "kubeconfig" {
  description = "The hosted cluster's kubeconfig, as its administrator."
  value       = data.kubernetes_secret_v1.guest_kubeconfig.data["kubeconfig"]
  sensitive   = true
}

output "ssh_private_key" {
  description = "The key that the nodes accept."
  value       = tls_private_key.ssh.private_key_openssh
  sensitive   = true
}
