# KAITO on a new AKS cluster, serving phi-4-mini on a GPU node that is made on demand.
#
# There is no depends_on. Hullform finds that gpu-provisioner needs its credential and role first,
# and that the Workspace needs both releases. `hullform graph` shows those edges.

provider "azurerm" {
  subscription_id = var.subscription_id
}

# helm uses this cluster too. Credentials are fetched on connecting, and never stored.
provider "kubernetes" {
  cluster_id = azurerm_kubernetes_cluster.main.id
}

data "azurerm_client_config" "current" {}

locals {
  provisioner_namespace = "gpu-provisioner"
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

  # For the controllers only. gpu-provisioner adds a pool for each GPU node.
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
  }
}

# gpu-provisioner signs in as this identity, and may manage this one cluster.

resource "azurerm_user_assigned_identity" "provisioner" {
  name                = "${var.name}-provisioner"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
  tags                = var.tags
}

resource "azurerm_role_assignment" "provisioner" {
  scope                = azurerm_kubernetes_cluster.main.id
  role_definition_name = "Contributor"
  principal_id         = azurerm_user_assigned_identity.provisioner.principal_id
  principal_type       = "ServicePrincipal"
}

resource "azurerm_federated_identity_credential" "provisioner" {
  name                      = "gpu-provisioner"
  user_assigned_identity_id = azurerm_user_assigned_identity.provisioner.id
  issuer                    = azurerm_kubernetes_cluster.main.oidc_issuer_url
  audience                  = ["api://AzureADTokenExchange"]

  # The chart always calls its ServiceAccount gpu-provisioner.
  subject = "system:serviceaccount:${local.provisioner_namespace}:gpu-provisioner"
}

resource "helm_release" "gpu_provisioner" {
  name             = "gpu-provisioner"
  namespace        = local.provisioner_namespace
  create_namespace = true
  chart            = "https://github.com/Azure/gpu-provisioner/raw/gh-pages/charts/gpu-provisioner-${var.gpu_provisioner_version}.tgz"

  values = [{
    replicas = 1
    settings = { azure = { clusterName = azurerm_kubernetes_cluster.main.name } }

    workloadIdentity = {
      clientId = azurerm_user_assigned_identity.provisioner.client_id
      tenantId = data.azurerm_client_config.current.tenant_id
    }

    # Helm replaces a list whole, so every entry is here.
    controller = {
      env = [
        { name = "ARM_SUBSCRIPTION_ID", value = data.azurerm_client_config.current.subscription_id },
        { name = "LOCATION", value = azurerm_kubernetes_cluster.main.location },
        { name = "AZURE_CLUSTER_NAME", value = azurerm_kubernetes_cluster.main.name },
        { name = "AZURE_NODE_RESOURCE_GROUP", value = azurerm_kubernetes_cluster.main.node_resource_group },
        { name = "ARM_RESOURCE_GROUP", value = azurerm_kubernetes_cluster.main.resource_group_name },
        { name = "LEADER_ELECT", value = "false" },
        { name = "E2E_TEST_MODE", value = "false" },
      ]
    }
  }]
}

resource "helm_release" "kaito" {
  name             = "kaito-workspace"
  namespace        = "kaito-workspace"
  create_namespace = true
  repository       = "https://kaito-project.github.io/kaito/charts/kaito"
  chart            = "workspace"
  version          = var.kaito_version

  values = [{
    clusterName            = azurerm_kubernetes_cluster.main.name
    defaultNodeImageFamily = var.node_image_family
  }]
}

resource "kaito_workspace" "phi" {
  name           = "workspace-phi-4-mini"
  preset         = "phi-4-mini-instruct"
  instance_type  = var.instance_type
  label_selector = { apps = "phi-4-mini" }
}
