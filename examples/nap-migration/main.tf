# Moves an existing cluster from autoscaled pools to node auto-provisioning (NAP).
#
# This is the end state. Hullform finds the safe way there, and the plan lists its steps.

provider "azurerm" {
  subscription_id = local.subscription_id
}

# Credentials are fetched on connecting, and never stored.
provider "kubernetes" {
  cluster_id = azurerm_kubernetes_cluster.main.id
}

data "azurerm_kubernetes_cluster" "existing" {
  name                = local.cluster_name
  resource_group_name = local.resource_group_name
}

locals {
  subscription_id     = split("/", var.cluster_id)[2]
  resource_group_name = split("/", var.cluster_id)[4]
  cluster_name        = split("/", var.cluster_id)[8]
  kept_pools          = var.delete_user_pools ? toset([]) : var.user_pools
}

import {
  to = azurerm_kubernetes_cluster.main
  id = "${var.cluster_id}/agentPools/${var.system_pool}"
}

# What is not written here, such as sizes and versions, stays as it is.
resource "azurerm_kubernetes_cluster" "main" {
  name                = local.cluster_name
  resource_group_name = local.resource_group_name
  location            = data.azurerm_kubernetes_cluster.existing.location
  dns_prefix          = data.azurerm_kubernetes_cluster.existing.dns_prefix

  identity {
    type = "SystemAssigned"
  }

  dynamic "network_profile" {
    for_each = var.overlay_and_cilium ? [1] : []

    content {
      network_plugin      = "azure"
      network_plugin_mode = "overlay"
      network_data_plane  = "cilium"
      pod_cidr            = var.pod_cidr
    }
  }

  node_provisioning_profile {
    mode               = "Auto"
    default_node_pools = "None"
  }

  # The system pool keeps its nodes. NAP cannot run beside the autoscaler of any pool.
  default_node_pool {
    name                 = var.system_pool
    auto_scaling_enabled = false
  }

  # The migration must not touch these, whatever they are.
  lifecycle {
    ignore_changes = [
      location, dns_prefix, sku_tier, tags, default_node_pool[0].tags,
      identity, oidc_issuer_enabled, workload_identity_enabled,
    ]
  }
}

import {
  for_each = local.kept_pools

  to = azurerm_kubernetes_cluster_node_pool.user[each.key]
  id = "${var.cluster_id}/agentPools/${each.key}"
}

resource "azurerm_kubernetes_cluster_node_pool" "user" {
  for_each = local.kept_pools

  name                  = each.key
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  auto_scaling_enabled  = false
  node_count            = 0

  lifecycle {
    ignore_changes = [node_taints, tags]

    # So that a pool is deleted only once the workload checks have passed.
    create_before_destroy = true
  }
}

# The apply succeeds only once each workload is fully available on NAP's nodes.
resource "kubernetes_workload_check" "moved" {
  for_each = { for it in var.workloads : "${it.namespace}/${it.kind}/${it.name}" => it }

  kind        = each.value.kind
  namespace   = each.value.namespace
  name        = each.value.name
  node_labels = { "karpenter.sh/nodepool" = karpenter_node_pool.general.name }

  depends_on = [azurerm_kubernetes_cluster_node_pool.user]
}
