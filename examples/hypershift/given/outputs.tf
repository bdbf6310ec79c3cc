# Each is the example's variable of the same name.

output "management_cluster" {
  value = {
    name                = azurerm_kubernetes_cluster.management.name
    resource_group_name = azurerm_kubernetes_cluster.management.resource_group_name
  }
}

output "persistent_resource_group" {
  value = azurerm_resource_group.persistent.name
}

output "base_domain" {
  value = azapi_resource.public_zone.name
}
