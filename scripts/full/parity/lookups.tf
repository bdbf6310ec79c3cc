# What each data source reads is compared too.

data "azurerm_resource_group" "main" {
  name = azurerm_resource_group.main.name
}

data "azurerm_user_assigned_identity" "control_plane" {
  name                = azurerm_user_assigned_identity.control_plane.name
  resource_group_name = local.group
}

data "azurerm_virtual_network" "inline" {
  name                = azurerm_virtual_network.inline.name
  resource_group_name = local.group
}

data "azurerm_subnet" "api" {
  name                 = azurerm_subnet.api.name
  resource_group_name  = local.group
  virtual_network_name = "main"

  depends_on = [azurerm_subnet_network_security_group_association.api]
}

data "azurerm_network_security_group" "inline" {
  name                = azurerm_network_security_group.inline.name
  resource_group_name = local.group
}

data "azurerm_public_ip" "egress" {
  name                = azurerm_public_ip.egress.name
  resource_group_name = local.group
}

data "azurerm_lb" "internal" {
  name                = azurerm_lb.internal.name
  resource_group_name = local.group
}

data "azurerm_lb_backend_address_pool" "synchronised" {
  name            = azurerm_lb_backend_address_pool.synchronised.name
  loadbalancer_id = azurerm_lb.internal.id
}

data "azurerm_lb_outbound_rule" "all" {
  name            = azurerm_lb_outbound_rule.all.name
  loadbalancer_id = azurerm_lb.public.id
}

data "azurerm_private_dns_zone" "api" {
  name                = azurerm_private_dns_zone.api.name
  resource_group_name = local.group
}

data "azurerm_private_dns_zone_virtual_network_link" "api" {
  name                  = azurerm_private_dns_zone_virtual_network_link.api.name
  resource_group_name   = local.group
  private_dns_zone_name = azurerm_private_dns_zone.api.name
}

data "azurerm_container_registry" "plain" {
  name                = azurerm_container_registry.plain.name
  resource_group_name = local.group
}

data "azurerm_container_registry_scope_map" "models" {
  name                    = azurerm_container_registry_scope_map.models.name
  resource_group_name     = local.group
  container_registry_name = azurerm_container_registry.main.name
}

data "azurerm_container_registry_token" "tuner" {
  name                    = azurerm_container_registry_token.tuner.name
  resource_group_name     = local.group
  container_registry_name = azurerm_container_registry.main.name
}

data "azurerm_kubernetes_cluster" "nat" {
  name                = azurerm_kubernetes_cluster.nat.name
  resource_group_name = local.group
}

data "azurerm_kubernetes_cluster_node_pool" "spot" {
  name                    = azurerm_kubernetes_cluster_node_pool.spot.name
  resource_group_name     = local.group
  kubernetes_cluster_name = azurerm_kubernetes_cluster.dual_stack.name
}

output "password_lengths" {
  value = {
    first  = nonsensitive(length(azurerm_container_registry_token_password.tuner.password1[0].value))
    second = nonsensitive(length(azurerm_container_registry_token_password.tuner.password2[0].value))
  }
}
