# The nodes' way out. HyperShift finds each piece by the infrastructure ID, so that is every name.
# The hosted cluster adds frontends, rules and members to this load balancer, and they are left alone.

resource "azurerm_public_ip" "egress" {
  name                = var.infra_id
  resource_group_name = azurerm_resource_group.main.name
  location            = var.location
  sku                 = "Standard"
  allocation_method   = "Static"
}

resource "azurerm_lb" "egress" {
  name                = var.infra_id
  resource_group_name = azurerm_resource_group.main.name
  location            = var.location
  sku                 = "Standard"

  frontend_ip_configuration {
    name                 = var.infra_id
    public_ip_address_id = azurerm_public_ip.egress.id
  }
}

resource "azurerm_lb_backend_address_pool" "nodes" {
  name            = var.infra_id
  loadbalancer_id = azurerm_lb.egress.id
}

resource "azurerm_lb_probe" "nodes" {
  name                = var.infra_id
  loadbalancer_id     = azurerm_lb.egress.id
  protocol            = "Http"
  port                = 30595
  request_path        = "/healthz"
  interval_in_seconds = 5
  probe_threshold     = 2
}

resource "azurerm_lb_outbound_rule" "nodes" {
  name                     = var.infra_id
  loadbalancer_id          = azurerm_lb.egress.id
  backend_address_pool_id  = azurerm_lb_backend_address_pool.nodes.id
  protocol                 = "All"
  allocated_outbound_ports = 1024
  idle_timeout_in_minutes  = 4
  tcp_reset_enabled        = true

  frontend_ip_configuration {
    name = var.infra_id
  }
}
