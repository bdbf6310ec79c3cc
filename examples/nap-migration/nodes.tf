# How nodes are built, and which ones Karpenter may make for pending pods.

locals {
  on_cilium = azurerm_kubernetes_cluster.main.network_profile[0].network_data_plane == "cilium"
}

resource "karpenter_aks_node_class" "general" {
  name         = "general"
  image_family = "Ubuntu"
}

resource "karpenter_node_pool" "general" {
  name       = "general"
  node_class = karpenter_aks_node_class.general.name
  limits     = { cpu = var.cpu_limit }

  # Karpenter's default replaces each node after 30 days.
  expire_after = "Never"

  requirement {
    key    = "kubernetes.io/arch"
    values = ["amd64"]
  }

  requirement {
    key    = "kubernetes.io/os"
    values = ["linux"]
  }

  requirement {
    key    = "karpenter.sh/capacity-type"
    values = ["on-demand"]
  }

  requirement {
    key    = "karpenter.azure.com/sku-family"
    values = ["D"]
  }

  # The label makes Karpenter leave room for Cilium's agent, and the taint holds pods back until it runs.
  node_labels = local.on_cilium ? { "kubernetes.azure.com/ebpf-dataplane" = "cilium" } : null

  dynamic "startup_taint" {
    for_each = local.on_cilium ? [1] : []

    content {
      key    = "node.cilium.io/agent-not-ready"
      value  = "true"
      effect = "NoExecute"
    }
  }

  disruption {
    consolidation_policy = "WhenEmptyOrUnderutilized"
    consolidate_after    = "1m"
  }
}
