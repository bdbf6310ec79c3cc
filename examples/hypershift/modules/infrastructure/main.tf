# What `hypershift create infra azure --assign-identity-roles` makes, under the same names.

locals {
  full_name = "${var.name}-${var.infra_id}"
}

resource "azurerm_resource_group" "main" {
  name     = local.full_name
  location = var.location
  tags     = var.tags
}

resource "azurerm_resource_group" "nsg" {
  name     = "${var.name}-nsg-${var.infra_id}"
  location = var.location
  tags     = var.tags
}

resource "azurerm_resource_group" "vnet" {
  name     = "${var.name}-vnet-${var.infra_id}"
  location = var.location
  tags     = var.tags
}

# With no security_rule block, the rules that the hosted cluster adds for its Services stay.
resource "azurerm_network_security_group" "nodes" {
  name                = "${local.full_name}-nsg"
  resource_group_name = azurerm_resource_group.nsg.name
  location            = var.location
}

resource "azurerm_virtual_network" "main" {
  name                = local.full_name
  resource_group_name = azurerm_resource_group.vnet.name
  location            = var.location
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_subnet" "nodes" {
  name                 = "default"
  resource_group_name  = azurerm_resource_group.vnet.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.0.0.0/24"]
}

resource "azurerm_subnet_network_security_group_association" "nodes" {
  subnet_id                 = azurerm_subnet.nodes.id
  network_security_group_id = azurerm_network_security_group.nodes.id
}

data "azurerm_dns_zone" "public" {
  name                = var.base_domain
  resource_group_name = var.dns_zone_resource_group_name
}

resource "azurerm_private_dns_zone" "main" {
  name                = "${var.name}.${var.base_domain}"
  resource_group_name = azurerm_resource_group.main.name
}

resource "azurerm_private_dns_zone_virtual_network_link" "main" {
  name                  = local.full_name
  resource_group_name   = azurerm_resource_group.main.name
  private_dns_zone_name = azurerm_private_dns_zone.main.name
  virtual_network_id    = azurerm_virtual_network.main.id
}
