# A hosted cluster relies on some resources that it never names. The outputs wait for those.

output "resource_group_name" {
  description = "The group in which the hosted cluster makes its machines."
  value       = azurerm_resource_group.main.name
  depends_on  = [azurerm_lb_outbound_rule.nodes, azurerm_lb_probe.nodes]
}

output "vnet_id" {
  description = "The nodes' network."
  value       = azurerm_virtual_network.main.id
}

output "subnet_id" {
  description = "The nodes' subnet."
  value       = azurerm_subnet.nodes.id
  depends_on  = [azurerm_subnet_network_security_group_association.nodes]
}

output "security_group_id" {
  description = "The security group of that subnet."
  value       = azurerm_network_security_group.nodes.id
}

output "public_zone_id" {
  description = "The DNS zone of the base domain."
  value       = data.azurerm_dns_zone.public.id
}

output "private_zone_id" {
  description = "The hosted cluster's own DNS zone."
  value       = azurerm_private_dns_zone.main.id
  depends_on  = [azurerm_private_dns_zone_virtual_network_link.main]
}
