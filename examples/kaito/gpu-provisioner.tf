# node_provisioner = "gpu-provisioner": each GPU node is an AKS pool of its own.

data "azurerm_client_config" "current" {}

locals {
  gpu_provisioners      = var.node_provisioner == "gpu-provisioner" ? 1 : 0
  provisioner_namespace = "gpu-provisioner"
}

# It signs in as this identity, and may manage this one cluster.

resource "azurerm_user_assigned_identity" "provisioner" {
  count = local.gpu_provisioners

  name                = "${var.name}-provisioner"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
  tags                = var.tags
}

resource "azurerm_role_assignment" "provisioner" {
  count = local.gpu_provisioners

  scope                = azurerm_kubernetes_cluster.main.id
  role_definition_name = "Contributor"
  principal_id         = azurerm_user_assigned_identity.provisioner[0].principal_id
  principal_type       = "ServicePrincipal"
}

resource "azurerm_federated_identity_credential" "provisioner" {
  count = local.gpu_provisioners

  name                      = "gpu-provisioner"
  user_assigned_identity_id = azurerm_user_assigned_identity.provisioner[0].id
  issuer                    = azurerm_kubernetes_cluster.main.oidc_issuer_url
  audience                  = ["api://AzureADTokenExchange"]

  # The chart always calls its ServiceAccount gpu-provisioner.
  subject = "system:serviceaccount:${local.provisioner_namespace}:gpu-provisioner"
}

resource "helm_release" "gpu_provisioner" {
  count = local.gpu_provisioners

  name             = "gpu-provisioner"
  namespace        = local.provisioner_namespace
  create_namespace = true
  chart            = "https://github.com/Azure/gpu-provisioner/raw/gh-pages/charts/gpu-provisioner-${var.gpu_provisioner_version}.tgz"

  values = [{
    replicas = 1
    settings = { azure = { clusterName = azurerm_kubernetes_cluster.main.name } }

    workloadIdentity = {
      clientId = azurerm_user_assigned_identity.provisioner[0].client_id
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
