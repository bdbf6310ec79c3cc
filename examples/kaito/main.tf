# KAITO on a new AKS cluster, serving a model. Each source of GPU nodes has a file of its own.
#
# There is no depends_on. Hullform finds that a provisioner needs its credential and roles first,
# and that the Workspace needs both releases. `hullform graph` shows those edges.

provider "azurerm" {
  subscription_id = var.subscription_id
}

# helm uses this cluster too. Credentials are fetched on connecting, and never stored.
provider "kubernetes" {
  cluster_id = azurerm_kubernetes_cluster.main.id
}

locals {
  node_labels = { apps = var.app }

  # What each mode adds to the values of KAITO's chart.
  mode_values = {
    gpu-provisioner = {}
    karpenter       = local.karpenter_values
    byo             = local.byo_values
  }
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

  # The network that Karpenter recommends. The other modes take AKS's default.
  dynamic "network_profile" {
    for_each = var.node_provisioner == "karpenter" ? [1] : []

    content {
      network_plugin      = "azure"
      network_plugin_mode = "overlay"
      network_data_plane  = "cilium"
    }
  }

  # For the controllers only.
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
  }
}

resource "helm_release" "kaito" {
  name             = "kaito-workspace"
  namespace        = "kaito-workspace"
  create_namespace = true
  repository       = "https://kaito-project.github.io/kaito/charts/kaito"
  chart            = "workspace"
  version          = var.kaito_version

  values = [merge(
    {
      clusterName            = azurerm_kubernetes_cluster.main.name
      defaultNodeImageFamily = var.node_image_family
    },
    local.mode_values[var.node_provisioner],
  )]
}

resource "kubernetes_secret" "hugging_face" {
  count = nonsensitive(var.hugging_face_token == null) ? 0 : 1

  metadata {
    name = "hugging-face"
  }

  data = { HF_TOKEN = var.hugging_face_token }
}

resource "kaito_workspace" "phi" {
  name                = "workspace-${var.app}"
  preset              = var.preset
  model_access_secret = one(kubernetes_secret.hugging_face[*].metadata[0].name)
  instance_type       = var.node_provisioner == "byo" ? null : var.instance_type
  label_selector      = local.node_labels

  # gpu-provisioner is told the image family. Karpenter is told a node class that has it.
  node_image_family = var.node_provisioner == "gpu-provisioner" ? var.workspace_node_image_family : null
  annotations       = var.node_provisioner == "karpenter" ? local.karpenter_annotations : null
}
