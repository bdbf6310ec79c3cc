locals {
  web_servers = "${local.given}/Microsoft.Network/applicationSecurityGroups/web"
}

resource "azurerm_virtual_network" "main" {
  name                           = "main"
  resource_group_name            = local.group
  location                       = "eastus"
  address_space                  = var.revised ? ["10.1.0.0/16", "10.3.0.0/16"] : ["10.1.0.0/16"]
  dns_servers                    = ["10.1.0.4", "10.1.0.5"]
  flow_timeout_in_minutes        = 10
  bgp_community                  = "12076:20001"
  private_endpoint_vnet_policies = "Basic"
  tags                           = local.tags
}

resource "azurerm_subnet" "plain" {
  for_each = { nodes = "10.1.0.0/22", pods = "10.1.4.0/22", gateway = "10.1.8.0/24" }

  name                 = each.key
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = [each.value]
}

resource "azurerm_subnet" "api" {
  name                                          = "api"
  resource_group_name                           = local.group
  virtual_network_name                          = azurerm_virtual_network.main.name
  address_prefixes                              = ["10.1.9.0/28"]
  default_outbound_access_enabled               = false
  private_endpoint_network_policies             = "RouteTableEnabled"
  private_link_service_network_policies_enabled = false
  service_endpoints                             = var.revised ? ["Microsoft.Storage", "Microsoft.KeyVault"] : ["Microsoft.Storage"]
  service_endpoint_policy_ids                   = ["${local.given}/Microsoft.Network/serviceEndpointPolicies/storage"]

  delegation {
    name = "clusters"

    service_delegation {
      name    = "Microsoft.ContainerService/managedClusters"
      actions = ["Microsoft.Network/virtualNetworks/subnets/join/action"]
    }
  }
}

resource "azurerm_virtual_network" "inline" {
  name                = "inline"
  resource_group_name = local.group
  location            = "eastus"
  address_space       = ["10.2.0.0/16"]

  subnet {
    name                                          = "only"
    security_group                                = azurerm_network_security_group.inline.id
    route_table_id                                = data.azurerm_resources.route_tables.resources[0].id
    address_prefixes                              = ["10.2.0.0/24"]
    default_outbound_access_enabled               = false
    private_endpoint_network_policies             = "RouteTableEnabled"
    private_link_service_network_policies_enabled = false
    service_endpoints                             = var.revised ? ["Microsoft.Storage", "Microsoft.KeyVault"] : ["Microsoft.Storage"]
    service_endpoint_policy_ids                   = ["${local.given}/Microsoft.Network/serviceEndpointPolicies/storage"]

    delegation {
      name = "clusters"

      service_delegation {
        name    = "Microsoft.ContainerService/managedClusters"
        actions = ["Microsoft.Network/virtualNetworks/subnets/join/action"]
      }
    }
  }
}

resource "azurerm_network_security_group" "main" {
  name                = "main"
  resource_group_name = local.group
  location            = "eastus"
  tags                = local.tags
}

resource "azurerm_subnet_network_security_group_association" "api" {
  subnet_id                 = azurerm_subnet.api.id
  network_security_group_id = azurerm_network_security_group.main.id
}

resource "azurerm_network_security_rule" "single" {
  name                        = "single"
  resource_group_name         = local.group
  network_security_group_name = azurerm_network_security_group.main.name
  priority                    = var.revised ? 110 : 100
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  description                 = "HTTPS"
  source_port_range           = "*"
  destination_port_range      = "443"
  source_address_prefix       = "Internet"
  destination_address_prefix  = "*"
}

resource "azurerm_network_security_rule" "lists" {
  name                         = "lists"
  resource_group_name          = local.group
  network_security_group_name  = azurerm_network_security_group.main.name
  priority                     = 200
  direction                    = "Outbound"
  access                       = "Deny"
  protocol                     = "Udp"
  source_port_ranges           = ["1000-2000", "53"]
  destination_port_ranges      = ["53", "123"]
  source_address_prefixes      = ["10.1.0.0/24", "10.1.1.0/24"]
  destination_address_prefixes = ["192.0.2.0/24", "198.51.100.0/24"]
}

resource "azurerm_network_security_rule" "groups" {
  name                                       = "groups"
  resource_group_name                        = local.group
  network_security_group_name                = azurerm_network_security_group.main.name
  priority                                   = 300
  direction                                  = "Inbound"
  access                                     = "Allow"
  protocol                                   = "*"
  source_port_range                          = "*"
  destination_port_range                     = "*"
  source_application_security_group_ids      = [local.web_servers]
  destination_application_security_group_ids = [local.web_servers]
}

resource "azurerm_network_security_group" "inline" {
  name                = "inline"
  resource_group_name = local.group
  location            = "eastus"

  security_rule {
    name                       = "single"
    priority                   = var.revised ? 110 : 100
    direction                  = "Inbound"
    access                     = "Allow"
    protocol                   = "Tcp"
    description                = "HTTPS"
    source_port_range          = "*"
    destination_port_range     = "443"
    source_address_prefix      = "Internet"
    destination_address_prefix = "*"
  }

  security_rule {
    name                         = "lists"
    priority                     = 200
    direction                    = "Outbound"
    access                       = "Deny"
    protocol                     = "Udp"
    source_port_ranges           = ["1000-2000", "53"]
    destination_port_ranges      = ["53", "123"]
    source_address_prefixes      = ["10.1.0.0/24", "10.1.1.0/24"]
    destination_address_prefixes = ["192.0.2.0/24", "198.51.100.0/24"]
  }

  security_rule {
    name                                       = "groups"
    priority                                   = 300
    direction                                  = "Inbound"
    access                                     = "Allow"
    protocol                                   = "*"
    source_port_range                          = "*"
    destination_port_range                     = "*"
    source_application_security_group_ids      = [local.web_servers]
    destination_application_security_group_ids = [local.web_servers]
  }
}

resource "azurerm_private_dns_zone" "api" {
  name                = "privatelink.eastus.azmk8s.io"
  resource_group_name = local.group
  tags                = local.tags
}

resource "azurerm_private_dns_zone_virtual_network_link" "api" {
  name                  = "main"
  resource_group_name   = local.group
  private_dns_zone_name = azurerm_private_dns_zone.api.name
  virtual_network_id    = azurerm_virtual_network.main.id
  registration_enabled  = var.revised
  resolution_policy     = "NxDomainRedirect"
  tags                  = local.tags
}
