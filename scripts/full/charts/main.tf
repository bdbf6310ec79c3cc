# One cluster, which takes each stack of published charts in turn, at two versions.

variable "stack" { type = string }
variable "upgraded" { type = bool }

provider "kubernetes" {
  cluster_id = azurerm_kubernetes_cluster.main.id
}

data "azurerm_client_config" "current" {}

resource "azurerm_resource_group" "main" {
  name     = "charts"
  location = "eastus"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                      = "charts"
  resource_group_name       = azurerm_resource_group.main.name
  location                  = azurerm_resource_group.main.location
  dns_prefix                = "charts"
  oidc_issuer_enabled       = true
  workload_identity_enabled = true

  identity {
    type = "SystemAssigned"
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
  }

  # Karpenter's pods ask for a zone.
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
    zones      = ["1", "2"]
  }
}

resource "azurerm_user_assigned_identity" "provisioner" {
  name                = "provisioner"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
}

resource "azurerm_role_assignment" "provisioner" {
  scope                = azurerm_kubernetes_cluster.main.id
  role_definition_name = "Contributor"
  principal_id         = azurerm_user_assigned_identity.provisioner.principal_id
  principal_type       = "ServicePrincipal"
}

resource "azurerm_federated_identity_credential" "provisioner" {
  name                      = "provisioner"
  user_assigned_identity_id = azurerm_user_assigned_identity.provisioner.id
  issuer                    = azurerm_kubernetes_cluster.main.oidc_issuer_url
  audience                  = ["api://AzureADTokenExchange"]
  subject                   = "system:serviceaccount:gpu-provisioner:gpu-provisioner"
}

locals {
  provisioner_env = {
    ARM_SUBSCRIPTION_ID       = data.azurerm_client_config.current.subscription_id
    ARM_RESOURCE_GROUP        = azurerm_resource_group.main.name
    LOCATION                  = azurerm_resource_group.main.location
    AZURE_CLUSTER_NAME        = azurerm_kubernetes_cluster.main.name
    AZURE_NODE_RESOURCE_GROUP = azurerm_kubernetes_cluster.main.node_resource_group
  }

  releases = {
    kaito = {
      stack    = "kaito"
      chart    = "workspace"
      versions = ["0.11.0", "0.12.0"]
      values   = { clusterName = azurerm_kubernetes_cluster.main.name }
    }
    gpu-provisioner = {
      stack    = "kaito"
      chart    = "gpu-provisioner"
      versions = ["0.4.2", "0.4.3"]
      values = {
        settings   = { azure = { clusterName = azurerm_kubernetes_cluster.main.name } }
        controller = { env = [for name, value in local.provisioner_env : { name = name, value = value }] }
        workloadIdentity = {
          clientId = azurerm_user_assigned_identity.provisioner.client_id
          tenantId = data.azurerm_client_config.current.tenant_id
        }
      }
    }
    gpu-operator = {
      stack    = "gpu-operator"
      chart    = "gpu-operator"
      versions = ["v25.3.0", "v26.7.0"]
      values   = {}
    }
  }
}

# Karpenter starts only with its identity, its roles and a long list of values.
module "karpenter" {
  source = "./karpenter"
  count  = var.stack == "karpenter" ? 1 : 0

  cluster        = azurerm_kubernetes_cluster.main
  identity_name  = "karpenter"
  ssh_public_key = "ssh-ed25519 AAAA"
  chart_version  = var.upgraded ? "1.14.2" : "1.5.5"
}

# The mirror has every chart, so the repository is never asked.
resource "helm_release" "all" {
  for_each = { for name, release in local.releases : name => release if release.stack == var.stack }

  name             = each.key
  namespace        = each.key
  create_namespace = true
  repository       = "https://charts.invalid"
  chart            = each.value.chart
  version          = each.value.versions[var.upgraded ? 1 : 0]
  values           = [each.value.values]
  timeout          = 120
}
