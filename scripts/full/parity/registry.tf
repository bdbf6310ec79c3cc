resource "azurerm_container_registry" "main" {
  name                          = "parityimages"
  resource_group_name           = local.group
  location                      = "eastus"
  sku                           = "Premium"
  admin_enabled                 = !var.revised
  anonymous_pull_enabled        = !var.revised
  data_endpoint_enabled         = true
  public_network_access_enabled = false
  network_rule_bypass_option    = "None"
  zone_redundancy_enabled       = true
  export_policy_enabled         = false
  quarantine_policy_enabled     = true
  trust_policy_enabled          = true
  retention_policy_in_days      = var.revised ? 60 : 30
  tags                          = local.tags

  identity {
    type         = "SystemAssigned, UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.kubelet.id]
  }
}

resource "azurerm_container_registry" "plain" {
  name                = "parityplain"
  resource_group_name = local.group
  location            = "eastus"
  sku                 = var.revised ? "Standard" : "Basic"
}

resource "azurerm_container_registry_scope_map" "models" {
  name                    = "models"
  resource_group_name     = local.group
  container_registry_name = azurerm_container_registry.main.name
  description             = "Model images"
  actions                 = ["repositories/models/content/${var.revised ? "write" : "read"}"]
}

resource "azurerm_container_registry_token" "tuner" {
  name                    = "tuner"
  resource_group_name     = local.group
  container_registry_name = azurerm_container_registry.main.name
  scope_map_id            = azurerm_container_registry_scope_map.models.id
  enabled                 = !var.revised
}

resource "azurerm_container_registry_token_password" "tuner" {
  container_registry_token_id = azurerm_container_registry_token.tuner.id

  password1 {
    expiry = "2098-01-01T00:00:00Z"
  }

  password2 {
    expiry = "2099-01-01T00:00:00Z"
  }
}
