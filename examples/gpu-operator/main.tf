# An AKS cluster with a GPU pool that scales from zero.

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

  identity {
    type = "SystemAssigned"
  }

  # It has no taint, since the operator and NFD's master must run while there is no GPU node.
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "gpu" {
  name                  = "gpu"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = var.gpu_vm_size
  tags                  = var.tags

  auto_scaling_enabled = true
  min_count            = var.gpu_min_count
  max_count            = var.gpu_max_count

  gpu_driver  = var.driver_source == "aks" ? "Install" : "None"
  node_labels = { "nvidia.com/gpu" = "true" }
  node_taints = [for taint in local.taints : "${taint.key}=${taint.value}:NoSchedule"]
}
