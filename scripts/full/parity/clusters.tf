# The settings that exclude those of the private cluster, or each other.

resource "azurerm_kubernetes_cluster" "plain" {
  name                = "plain"
  resource_group_name = local.group
  location            = "eastus"
  dns_prefix          = "plain"
  oidc_issuer_enabled = true

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name                        = "system"
    node_count                  = 1
    vm_size                     = var.revised ? "Standard_D8s_v5" : "Standard_D4s_v5"
    temporary_name_for_rotation = "spare"

    upgrade_settings {
      max_surge = "10%"
    }
  }

  node_provisioning_profile {
    mode               = var.revised ? "Auto" : "Manual"
    default_node_pools = "None"
  }
}

resource "azurerm_kubernetes_cluster" "dual_stack" {
  name                = "dual-stack"
  resource_group_name = local.group
  location            = "eastus"
  dns_prefix          = "dual-stack"

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name       = "system"
    node_count = 1
    vm_size    = "Standard_D4s_v5"

    upgrade_settings {
      max_surge = "10%"
    }
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    network_data_plane  = "cilium"
    network_policy      = "cilium"
    ip_versions         = ["IPv4", "IPv6"]
    pod_cidrs           = ["192.168.0.0/16", "fd00:1::/64"]
    service_cidr        = "10.0.0.0/16"
    dns_service_ip      = "10.0.0.10"
    service_cidrs       = ["10.0.0.0/16", "fd00:2::/108"]

    advanced_networking {
      observability_enabled = true
      security_enabled      = !var.revised
    }

    load_balancer_profile {
      managed_outbound_ip_count   = 2
      managed_outbound_ipv6_count = 1
    }
  }

  api_server_access_profile {
    authorized_ip_ranges = var.revised ? ["192.0.2.0/24"] : ["192.0.2.0/24", "198.51.100.0/24"]
  }

  ingress_application_gateway {
    gateway_id = "${local.given}/Microsoft.Network/applicationGateways/gateway"
  }

  maintenance_window_auto_upgrade {
    frequency    = "AbsoluteMonthly"
    interval     = 1
    day_of_month = 15
    duration     = 5
    start_time   = "03:00"
    utc_offset   = "+00:00"
  }

  maintenance_window_node_os {
    frequency    = "AbsoluteMonthly"
    interval     = 1
    day_of_month = 15
    duration     = 5
    start_time   = "03:00"
    utc_offset   = "+00:00"
  }
}

resource "azurerm_kubernetes_cluster" "kubenet" {
  name                = "kubenet"
  resource_group_name = local.group
  location            = "eastus"
  dns_prefix          = "kubenet"

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name       = "system"
    node_count = 1
    vm_size    = "Standard_D4s_v5"

    upgrade_settings {
      max_surge = "10%"
    }
  }

  network_profile {
    network_plugin = "kubenet"
    network_policy = var.revised ? "calico" : null
    pod_cidr       = "192.168.0.0/16"

    load_balancer_profile {
      outbound_ip_prefix_ids = [local.address_prefix]
    }
  }

  ingress_application_gateway {
    subnet_cidr = "10.225.0.0/24"
  }
}

resource "azurerm_kubernetes_cluster" "nat" {
  name                = "nat"
  resource_group_name = local.group
  location            = "eastus"
  dns_prefix          = "nat"
  kubernetes_version  = var.revised ? "1.34" : "1.33"

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name       = "system"
    node_count = 1
    vm_size    = "Standard_D4s_v5"

    upgrade_settings {
      max_surge = "1"
    }
  }

  network_profile {
    network_plugin = "azure"
    outbound_type  = "managedNATGateway"

    nat_gateway_profile {
      managed_outbound_ip_count = 2
      idle_timeout_in_minutes   = var.revised ? 8 : 6
    }
  }
}
