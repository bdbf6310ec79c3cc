# What the example starts from. An AKS cluster stands in for the OpenShift management cluster.

provider "azurerm" {
  subscription_id = var.subscription_id
}

resource "azurerm_resource_group" "management" {
  name     = "hypershift-management-rg"
  location = var.location
}

resource "azurerm_kubernetes_cluster" "management" {
  name                = "hypershift-management"
  resource_group_name = azurerm_resource_group.management.name
  location            = azurerm_resource_group.management.location
  dns_prefix          = "hypershift-management"

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
  }
}

# Outlives every hosted cluster. It holds their identities, and the zone that they share.
resource "azurerm_resource_group" "persistent" {
  name     = "os4-common"
  location = var.location
}

resource "azapi_resource" "public_zone" {
  type      = "Microsoft.Network/dnsZones@2018-05-01"
  name      = var.base_domain
  parent_id = azurerm_resource_group.persistent.id
  location  = "global"
  body      = { properties = { zoneType = "Public" } }
}
