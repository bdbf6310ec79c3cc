# Self-hosted Karpenter on a new AKS cluster.
#
# There is no depends_on. Hullform finds that the release needs its credential and roles first,
# and that the node class and the NodePool need the release. `hullform graph` shows those edges.

provider "azurerm" {
  subscription_id = var.subscription_id
}

# helm uses this cluster too. Credentials are fetched on connecting, and never stored.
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

  oidc_issuer_enabled       = true
  workload_identity_enabled = true

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    network_data_plane  = "cilium"
  }

  # Karpenter runs here, since it cannot run on its own nodes.
  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D4s_v5"
    node_count     = 2
    vnet_subnet_id = var.subnet_id
  }
}

# AKS gives itself this role only in a network that it manages.
resource "azurerm_role_assignment" "cluster_subnet" {
  count = var.subnet_id == null ? 0 : 1

  scope                = var.subnet_id
  role_definition_name = "Network Contributor"
  principal_id         = azurerm_kubernetes_cluster.main.identity[0].principal_id
  principal_type       = "ServicePrincipal"
}

module "karpenter" {
  source = "./modules/karpenter"

  cluster        = azurerm_kubernetes_cluster.main
  subnet_id      = var.subnet_id
  identity_name  = "${var.name}-controller"
  ssh_public_key = var.ssh_public_key
  chart_version  = var.karpenter_version
  tags           = var.tags
}
