# Karpenter signs in as this identity, and may make machines in the cluster's node resource group.

resource "azurerm_user_assigned_identity" "karpenter" {
  name                = var.identity_name
  resource_group_name = var.cluster.resource_group_name
  location            = var.cluster.location
  tags                = var.tags
}

resource "azurerm_federated_identity_credential" "karpenter" {
  name                      = "karpenter"
  user_assigned_identity_id = azurerm_user_assigned_identity.karpenter.id
  issuer                    = var.cluster.oidc_issuer_url
  audience                  = ["api://AzureADTokenExchange"]
  subject                   = "system:serviceaccount:${local.namespace}:${local.service_account}"
}

resource "azurerm_role_assignment" "node_group" {
  for_each = toset([
    "Virtual Machine Contributor",
    "Network Contributor",
    "Managed Identity Operator",
  ])

  scope                = var.cluster.node_resource_group_id
  role_definition_name = each.key
  principal_id         = azurerm_user_assigned_identity.karpenter.principal_id
  principal_type       = "ServicePrincipal"
}

# A network of your own is in another group.
resource "azurerm_role_assignment" "network_group" {
  count = local.own_network ? 1 : 0

  scope                = local.vnet.group_id
  role_definition_name = "Network Contributor"
  principal_id         = azurerm_user_assigned_identity.karpenter.principal_id
  principal_type       = "ServicePrincipal"
}
