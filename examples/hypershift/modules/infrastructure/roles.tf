data "azurerm_client_config" "current" {}

locals {
  subscription = "/subscriptions/${data.azurerm_client_config.current.subscription_id}"

  # Spelt out, because an assignment's name is a hash of this very text.
  scopes = {
    main = "${local.subscription}/resourceGroups/${azurerm_resource_group.main.name}"
    nsg  = "${local.subscription}/resourceGroups/${azurerm_resource_group.nsg.name}"
    vnet = "${local.subscription}/resourceGroups/${azurerm_resource_group.vnet.name}"
    dns  = "${local.subscription}/resourceGroups/${var.dns_zone_resource_group_name}"
  }

  roles = {
    contributor                 = "b24988ac-6180-42a0-ab88-20f7382dd24c"
    managed_identity_operator   = "f1a07417-d97a-45cb-824c-7a7467783830"
    network_contributor         = "4d97b98b-1d4f-4787-a291-c67834d212e7"
    virtual_machine_contributor = "9980e02c-c2be-4d73-94e8-173b1dc7cf3c"
    openshift_cloud_controller  = "a1f96423-95ce-4224-ab27-4e3dc72facd4"
    openshift_disk_storage      = "5b7237c5-45e1-49d6-bc18-a1f62f400748"
    openshift_file_storage      = "0d7aedc0-15fd-4a67-a412-efad370c947e"
    openshift_image_registry    = "8b32b316-c2f5-4ddf-b05b-83dacd2d08b5"
    openshift_ingress           = "0336e1d3-7a87-462b-b6db-342b63f7802c"
    openshift_network           = "be7a6435-15ae-4171-8f30-4a343eff9e8f"
  }

  # The keys are HyperShift's names for its components, but for Karpenter's three, which are our own.
  grants = {
    azure-disk        = { part = "disk", role = "openshift_disk_storage", scopes = ["main"] }
    azure-file        = { part = "file", role = "openshift_file_storage", scopes = ["main", "nsg", "vnet"] }
    capz              = { part = "node-pool-mgmt", role = "contributor", scopes = ["main", "vnet"] }
    ciro              = { part = "image-registry", role = "openshift_image_registry", scopes = ["main"] }
    cloud-provider    = { part = "cloud-provider", role = "openshift_cloud_controller", scopes = ["main", "nsg", "vnet"] }
    cncc              = { part = "network", role = "openshift_network", scopes = ["main", "vnet"] }
    cpo               = { part = "control-plane-operator", role = "contributor", scopes = ["main", "nsg", "vnet"] }
    ingress           = { part = "ingress", role = "openshift_ingress", scopes = ["main", "vnet", "dns"] }
    karpenter-mi      = { part = "karpenter", role = "managed_identity_operator", scopes = ["main"] }
    karpenter-network = { part = "karpenter", role = "network_contributor", scopes = ["main", "vnet"] }
    karpenter-vm      = { part = "karpenter", role = "virtual_machine_contributor", scopes = ["main"] }
  }

  assignments = merge([
    for component, grant in local.grants : {
      for scope in grant.scopes : "${component}/${scope}" => {
        component = component
        part      = grant.part
        role      = local.roles[grant.role]
        scope     = local.scopes[scope]
      }
    }
  ]...)
}

resource "azurerm_role_assignment" "component" {
  for_each = local.assignments

  name               = uuidv5("dns", "${var.infra_id}-${each.value.component}-${each.value.scope}")
  scope              = each.value.scope
  role_definition_id = "${local.subscription}/providers/Microsoft.Authorization/roleDefinitions/${each.value.role}"
  principal_id       = var.principal_ids[each.value.part]
  principal_type     = "ServicePrincipal"
}
