# What the migration starts from: a cluster on plain Azure CNI, with a workload on an autoscaled pool.

provider "azurerm" {}

provider "kubernetes" {
  cluster_id = azurerm_kubernetes_cluster.main.id
}

resource "azurerm_resource_group" "main" {
  name     = "migration-rg"
  location = "eastus"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "migration-cluster"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
  dns_prefix          = "migration"

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin = "azure"
  }

  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D4s_v5"
    node_count                   = 2
    only_critical_addons_enabled = true
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "user" {
  name                  = "user"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = "Standard_D4s_v5"

  auto_scaling_enabled = true
  node_count           = 2
  min_count            = 1
  max_count            = 3
}

# It names no pool, so it can move to NAP's nodes. The system pool's taint keeps it off that one.
resource "kubernetes_manifest" "inflate" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "inflate", namespace = "default" }

    spec = {
      replicas = 3
      selector = { matchLabels = { app = "inflate" } }

      template = {
        metadata = { labels = { app = "inflate" } }
        spec = {
          containers = [{
            name      = "pause"
            image     = "mcr.microsoft.com/oss/kubernetes/pause:3.6"
            resources = { requests = { cpu = "1" } }
          }]
        }
      }
    }
  }

  wait {
    rollout = true
  }

  depends_on = [azurerm_kubernetes_cluster_node_pool.user]
}
