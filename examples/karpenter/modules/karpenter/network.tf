# Nodes join the default pool's subnet: your own, or the first of the network that AKS made.

data "azurerm_resources" "managed_networks" {
  count = local.own_network ? 0 : 1

  resource_group_name = var.cluster.node_resource_group
  type                = "Microsoft.Network/virtualNetworks"

  lifecycle {
    postcondition {
      condition     = length(self.resources) > 0
      error_message = "The node resource group holds no network. Set subnet_id to the default pool's subnet."
    }
  }
}

data "azurerm_virtual_network" "nodes" {
  name                = local.vnet.name
  resource_group_name = local.vnet.group
}

locals {
  own_network = var.subnet_id != null

  vnet = regex(
    "(?i)^(?P<group_id>/subscriptions/[^/]+/resourceGroups/(?P<group>[^/]+))/.+/virtualNetworks/(?P<name>[^/]+)",
    local.own_network ? var.subnet_id : data.azurerm_resources.managed_networks[0].resources[0].id,
  )

  subnet_id = local.own_network ? var.subnet_id : data.azurerm_virtual_network.nodes.subnet[0].id

  # Karpenter wants an empty string where Azure says "none", or nothing.
  network = {
    for setting, value in var.cluster.network_profile[0] :
    setting => value == null || value == "none" ? "" : value
  }
}
