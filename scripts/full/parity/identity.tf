resource "azurerm_user_assigned_identity" "control_plane" {
  name                = "control-plane"
  resource_group_name = local.group
  location            = "eastus"
  tags                = local.tags
}

resource "azurerm_user_assigned_identity" "kubelet" {
  name                = "kubelet"
  resource_group_name = local.group
  location            = "eastus"
  isolation_scope     = "Regional"
}

resource "azurerm_federated_identity_credential" "workload" {
  name                      = "workload"
  user_assigned_identity_id = azurerm_user_assigned_identity.kubelet.id
  issuer                    = azurerm_kubernetes_cluster.plain.oidc_issuer_url
  subject                   = "system:serviceaccount:default:${var.revised ? "second" : "first"}"
  audience                  = ["api://AzureADTokenExchange"]
}

resource "azurerm_federated_identity_credential" "older_form" {
  name                = "older-form"
  parent_id           = azurerm_user_assigned_identity.control_plane.id
  resource_group_name = local.group
  issuer              = "https://ci.example"
  subject             = "main"
  audience            = ["api://AzureADTokenExchange"]
}

resource "azurerm_role_assignment" "by_name" {
  scope                            = azurerm_virtual_network.main.id
  role_definition_name             = "Network Contributor"
  principal_id                     = azurerm_user_assigned_identity.control_plane.principal_id
  skip_service_principal_aad_check = true
}

resource "azurerm_role_assignment" "by_id" {
  name               = "00000000-0000-4000-8000-000000000001"
  scope              = azurerm_resource_group.main.id
  role_definition_id = "${data.azurerm_subscription.current.id}/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7"
  principal_id       = azurerm_user_assigned_identity.kubelet.principal_id
  principal_type     = "ServicePrincipal"
  description        = "Reads the group"
  condition          = "@Resource[Microsoft.Storage/storageAccounts:name] StringEquals 'models'"
  condition_version  = "2.0"
}

resource "azurerm_role_assignment" "delegated" {
  scope                                  = azurerm_container_registry.main.id
  role_definition_name                   = "AcrPull"
  principal_id                           = azurerm_user_assigned_identity.kubelet.principal_id
  delegated_managed_identity_resource_id = azurerm_user_assigned_identity.kubelet.id
}
