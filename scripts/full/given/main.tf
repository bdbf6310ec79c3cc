# Things of types that Hullform has only through azapi, which the parity files refer to.
# Hullform creates them in both sandboxes.

resource "azurerm_resource_group" "given" {
  name     = "given"
  location = "eastus"
}

resource "azapi_resource" "regional" {
  for_each = {
    addresses = "Microsoft.Network/publicIPPrefixes@2025-01-01"
    web       = "Microsoft.Network/applicationSecurityGroups@2025-01-01"
    routes    = "Microsoft.Network/routeTables@2025-01-01"
    storage   = "Microsoft.Network/serviceEndpointPolicies@2025-01-01"
    gateway   = "Microsoft.Network/applicationGateways@2025-01-01"
    logs      = "Microsoft.OperationalInsights/workspaces@2023-09-01"
  }

  type      = each.value
  name      = each.key
  parent_id = azurerm_resource_group.given.id
  location  = "eastus"
}

resource "azapi_resource" "snapshot" {
  type      = "Microsoft.ContainerService/snapshots@2025-10-01"
  name      = "golden"
  parent_id = azurerm_resource_group.given.id
  location  = "eastus"
  body      = { properties = { snapshotType = "NodePool" } }
}

resource "azapi_resource" "zone" {
  type      = "Microsoft.Network/dnsZones@2018-05-01"
  name      = "apps.example"
  parent_id = azurerm_resource_group.given.id
  location  = "global"
}
