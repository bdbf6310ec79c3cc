locals {
  address_prefix = "${local.given}/Microsoft.Network/publicIPPrefixes/addresses"
}

resource "azurerm_public_ip" "egress" {
  name                    = "egress"
  resource_group_name     = local.group
  location                = "eastus"
  allocation_method       = "Static"
  sku                     = "Standard"
  sku_tier                = "Regional"
  ip_version              = "IPv4"
  zones                   = ["1", "2"]
  idle_timeout_in_minutes = var.revised ? 20 : 10
  domain_name_label       = "parity"
  reverse_fqdn            = "parity.eastus.cloudapp.azure.com."
  public_ip_prefix_id     = local.address_prefix
  ddos_protection_mode    = "Disabled"
  tags                    = local.tags
}

resource "azurerm_public_ip" "cluster" {
  name                = "cluster"
  resource_group_name = local.group
  location            = "eastus"
  allocation_method   = "Static"
}

resource "azurerm_lb" "public" {
  name                = "public"
  resource_group_name = local.group
  location            = "eastus"
  sku                 = "Standard"
  sku_tier            = "Regional"
  tags                = local.tags

  frontend_ip_configuration {
    name                 = "address"
    public_ip_address_id = azurerm_public_ip.egress.id
  }

  frontend_ip_configuration {
    name                = "prefix"
    public_ip_prefix_id = local.address_prefix
  }
}

resource "azurerm_lb_backend_address_pool" "nodes" {
  name            = "nodes"
  loadbalancer_id = azurerm_lb.public.id
}

resource "azurerm_lb_probe" "health" {
  name                = "health"
  loadbalancer_id     = azurerm_lb.public.id
  protocol            = "Http"
  port                = 30595
  request_path        = var.revised ? "/readyz" : "/healthz"
  interval_in_seconds = 5
  number_of_probes    = 3
  probe_threshold     = 2
}

resource "azurerm_lb_outbound_rule" "all" {
  name                     = "all"
  loadbalancer_id          = azurerm_lb.public.id
  backend_address_pool_id  = azurerm_lb_backend_address_pool.nodes.id
  protocol                 = "All"
  allocated_outbound_ports = var.revised ? 4096 : 2048
  idle_timeout_in_minutes  = 10
  tcp_reset_enabled        = true

  frontend_ip_configuration {
    name = "address"
  }
}

resource "azurerm_lb" "internal" {
  name                = "internal"
  resource_group_name = local.group
  location            = "eastus"

  frontend_ip_configuration {
    name                          = "inner"
    subnet_id                     = azurerm_subnet.plain["nodes"].id
    private_ip_address            = "10.1.0.10"
    private_ip_address_allocation = "Static"
    private_ip_address_version    = "IPv4"
    zones                         = ["1"]
  }
}

resource "azurerm_lb_backend_address_pool" "synchronised" {
  name               = "synchronised"
  loadbalancer_id    = azurerm_lb.internal.id
  virtual_network_id = azurerm_virtual_network.main.id
  synchronous_mode   = "Automatic"
}

resource "azurerm_lb_probe" "plain" {
  name            = "plain"
  loadbalancer_id = azurerm_lb.internal.id
  port            = 22
}
