# node_provisioner = "byo": KAITO makes no nodes, and takes those that have the Workspace's label.

resource "azurerm_kubernetes_cluster_node_pool" "gpu" {
  count = var.node_provisioner == "byo" ? 1 : 0

  name                  = "gpu"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = var.instance_type
  node_count            = var.gpu_node_count
  os_sku                = local.os_skus[coalesce(var.workspace_node_image_family, var.node_image_family)]
  os_disk_size_gb       = 300
  gpu_driver            = "Install"
  node_labels           = local.node_labels

  # The model and all of the chart's DaemonSets tolerate this. NFD's worker needs this very value.
  node_taints = ["nvidia.com/gpu=present:NoSchedule"]
}

locals {
  os_skus = { ubuntu = "Ubuntu", azurelinux = "AzureLinux" }

  # KAITO admits a Workspace only once its nodes have the nvidia.com/gpu.* labels. The gate installs
  # GPU Feature Discovery, which writes them, and the selector makes the release wait for the pool.
  byo_values = {
    nodeProvisioner       = "byo"
    featureGates          = { disableNodeAutoProvisioning = true }
    gpu-feature-discovery = { nodeSelector = one(azurerm_kubernetes_cluster_node_pool.gpu[*].node_labels) }
  }
}
