# A new AKS cluster with node auto-provisioning (NAP), which is Karpenter run by AKS.
#
# There is no depends_on. Hullform finds that the node class and the NodePool need NAP first.

provider "azurerm" {
  subscription_id = var.subscription_id
}

# Credentials are fetched on connecting, and never stored.
provider "kubernetes" {
  cluster_id = azurerm_kubernetes_cluster.main.id
}

resource "azurerm_resource_group" "main" {
  name     = "${var.name}-rg"
  location = var.location
  tags     = var.tags
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "${var.name}-cluster"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
  dns_prefix          = var.name
  tags                = var.tags

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    network_data_plane  = "cilium"
  }

  # With "None", AKS adds no NodePools of its own, so ours sets the only limit.
  node_provisioning_profile {
    mode               = "Auto"
    default_node_pools = "None"
  }

  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D4s_v5"
    node_count                   = 2
    only_critical_addons_enabled = true
  }
}
