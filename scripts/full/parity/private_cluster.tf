# Every setting that fits on one private cluster in a network of our own.

locals {
  workspace = "${local.given}/Microsoft.OperationalInsights/workspaces/logs"
}

resource "azurerm_kubernetes_cluster" "private" {
  name                                = "private"
  resource_group_name                 = local.group
  location                            = "eastus"
  kubernetes_version                  = "1.33"
  sku_tier                            = "Premium"
  support_plan                        = "AKSLongTermSupport"
  node_resource_group                 = "private-nodes"
  dns_prefix_private_cluster          = "private"
  private_cluster_enabled             = true
  private_cluster_public_fqdn_enabled = var.revised
  private_dns_zone_id                 = azurerm_private_dns_zone.api.id
  run_command_enabled                 = false
  role_based_access_control_enabled   = true
  local_account_disabled              = true
  oidc_issuer_enabled                 = true
  workload_identity_enabled           = true
  ai_toolchain_operator_enabled       = true
  disk_encryption_set_id              = "${local.given}/Microsoft.Compute/diskEncryptionSets/keys"
  automatic_upgrade_channel           = var.revised ? null : "patch"
  node_os_upgrade_channel             = "SecurityPatch"
  cost_analysis_enabled               = true
  image_cleaner_enabled               = true
  image_cleaner_interval_hours        = 48
  custom_ca_trust_certificates_base64 = [base64encode("a certificate")]
  azure_policy_enabled                = !var.revised
  open_service_mesh_enabled           = true
  http_application_routing_enabled    = true
  tags                                = local.tags

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.control_plane.id]
  }

  kubelet_identity {
    client_id                 = azurerm_user_assigned_identity.kubelet.client_id
    object_id                 = azurerm_user_assigned_identity.kubelet.principal_id
    user_assigned_identity_id = azurerm_user_assigned_identity.kubelet.id
  }

  default_node_pool {
    name                          = "system"
    type                          = "VirtualMachineScaleSets"
    only_critical_addons_enabled  = true
    vm_size                       = "Standard_NC24ads_A100_v4"
    auto_scaling_enabled          = true
    node_count                    = 1
    min_count                     = 1
    max_count                     = var.revised ? 4 : 3
    node_labels                   = local.tags
    max_pods                      = 50
    orchestrator_version          = "1.33"
    os_disk_size_gb               = 200
    os_disk_type                  = "Ephemeral"
    os_sku                        = "AzureLinux"
    gpu_driver                    = "None"
    gpu_instance                  = "MIG1g"
    vnet_subnet_id                = azurerm_subnet.plain["nodes"].id
    pod_subnet_id                 = azurerm_subnet.plain["pods"].id
    zones                         = ["1", "2"]
    tags                          = local.tags
    temporary_name_for_rotation   = "spare"
    fips_enabled                  = true
    host_encryption_enabled       = true
    node_public_ip_enabled        = true
    node_public_ip_prefix_id      = local.address_prefix
    ultra_ssd_enabled             = true
    proximity_placement_group_id  = "${local.given}/Microsoft.Compute/proximityPlacementGroups/near"
    capacity_reservation_group_id = "${local.given}/Microsoft.Compute/capacityReservationGroups/held"
    host_group_id                 = "${local.given}/Microsoft.Compute/hostGroups/own"
    snapshot_id                   = "${local.given}/Microsoft.ContainerService/snapshots/golden"
    kubelet_disk_type             = "Temporary"
    scale_down_mode               = "Deallocate"
    workload_runtime              = "OCIContainer"

    upgrade_settings {
      max_surge                     = var.revised ? "2" : "33%"
      drain_timeout_in_minutes      = 20
      node_soak_duration_in_minutes = 5
      undrainable_node_behavior     = "Cordon"
    }

    kubelet_config {
      allowed_unsafe_sysctls    = ["net.*"]
      container_log_max_files   = 7
      container_log_max_size_mb = 60
      cpu_cfs_quota_enabled     = true
      cpu_cfs_quota_period      = "200ms"
      cpu_manager_policy        = "static"
      image_gc_high_threshold   = 90
      image_gc_low_threshold    = 70
      pod_max_pid               = 12345
      topology_manager_policy   = "best-effort"
    }

    linux_os_config {
      swap_file_size_mb            = 1500
      transparent_huge_page        = "madvise"
      transparent_huge_page_defrag = "defer"

      sysctl_config {
        fs_aio_max_nr                      = 131072
        fs_file_max                        = 100000
        fs_inotify_max_user_watches        = 1000000
        fs_nr_open                         = 1048576
        kernel_threads_max                 = 200000
        net_core_netdev_max_backlog        = 1800
        net_core_optmem_max                = 30000
        net_core_rmem_default              = 300000
        net_core_rmem_max                  = 400000
        net_core_somaxconn                 = 5000
        net_core_wmem_default              = 310000
        net_core_wmem_max                  = 410000
        net_ipv4_neigh_default_gc_thresh1  = 129
        net_ipv4_neigh_default_gc_thresh2  = 513
        net_ipv4_neigh_default_gc_thresh3  = 1025
        net_ipv4_tcp_fin_timeout           = 61
        net_ipv4_tcp_keepalive_intvl       = 70
        net_ipv4_tcp_keepalive_probes      = 9
        net_ipv4_tcp_keepalive_time        = 6000
        net_ipv4_tcp_max_syn_backlog       = 1700
        net_ipv4_tcp_max_tw_buckets        = 100001
        net_ipv4_tcp_tw_reuse              = true
        net_netfilter_nf_conntrack_buckets = 65536
        net_netfilter_nf_conntrack_max     = 200001
        vm_max_map_count                   = 65531
        vm_swappiness                      = 45
        vm_vfs_cache_pressure              = 80
      }
    }
  }

  network_profile {
    network_plugin    = "azure"
    network_mode      = "transparent"
    network_policy    = "azure"
    service_cidr      = "172.16.0.0/16"
    dns_service_ip    = "172.16.0.10"
    load_balancer_sku = "standard"
    outbound_type     = "loadBalancer"

    load_balancer_profile {
      outbound_ip_address_ids  = [azurerm_public_ip.cluster.id]
      outbound_ports_allocated = 4000
      idle_timeout_in_minutes  = var.revised ? 15 : 10
      backend_pool_type        = "NodeIP"
    }
  }

  api_server_access_profile {
    virtual_network_integration_enabled = true
    subnet_id                           = azurerm_subnet.api.id
  }

  azure_active_directory_role_based_access_control {
    tenant_id              = data.azurerm_client_config.current.tenant_id
    admin_group_object_ids = ["00000000-0000-4000-8000-00000000000a"]
    azure_rbac_enabled     = true
  }

  linux_profile {
    admin_username = "operator"

    ssh_key {
      key_data = "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDPMTD8RmoUUmLyPx6pWWKf3e/KfczCGH6qDfZQforhmTQwarpxThp+l5+bVD/sL+m+MdfegoCgWPo8nSF5LBaU79PuUHikt4cWCIHTPqG2CDJPUHi+HN9ZeG3txJrYFum2AYfhKrUb3CUK25OqY+KoKJ61jwjYer5uk0VBow+xPDYUB2zDqdekyA9nnKXmdqjnslKrnJW/6GWxIv+su274ajSESIFPHqG5VcEagj6fgR4aDG5UNJ8rwRfzpuj3/tUiBg0w1b4mFAdqlaXAlaZOddRBiW54g29d6/bsGHuEPTo2cOzoEUSuSK9mUOkBFWxzs2iwUnMC35W4cbvNTD3h"
    }
  }

  maintenance_window_auto_upgrade {
    frequency   = "RelativeMonthly"
    interval    = 2
    day_of_week = "Sunday"
    week_index  = "First"
    duration    = var.revised ? 6 : 4
    start_time  = "02:00"
    utc_offset  = "+01:00"
    start_date  = "2098-01-01T00:00:00Z"

    not_allowed {
      start = "2098-12-20T00:00:00Z"
      end   = "2098-12-31T00:00:00Z"
    }
  }

  maintenance_window_node_os {
    frequency   = "RelativeMonthly"
    interval    = 2
    day_of_week = "Sunday"
    week_index  = "First"
    duration    = var.revised ? 6 : 4
    start_time  = "02:00"
    utc_offset  = "+01:00"
    start_date  = "2098-01-01T00:00:00Z"

    not_allowed {
      start = "2098-12-20T00:00:00Z"
      end   = "2098-12-31T00:00:00Z"
    }
  }

  oms_agent {
    log_analytics_workspace_id      = local.workspace
    msi_auth_for_monitoring_enabled = true
  }

  microsoft_defender {
    log_analytics_workspace_id = local.workspace
  }

  monitor_metrics {
    annotations_allowed = "pods=[team]"
    labels_allowed      = "pods=[app]"
  }

  key_vault_secrets_provider {
    secret_rotation_enabled  = true
    secret_rotation_interval = var.revised ? "10m" : "5m"
  }

  ingress_application_gateway {
    gateway_name = "ingress"
    subnet_id    = azurerm_subnet.plain["gateway"].id
  }

  web_app_routing {
    dns_zone_ids             = [data.azurerm_dns_zone.apps.id]
    default_nginx_controller = "Internal"
  }

  workload_autoscaler_profile {
    keda_enabled                    = true
    vertical_pod_autoscaler_enabled = !var.revised
  }

  storage_profile {
    blob_driver_enabled         = true
    disk_driver_enabled         = false
    file_driver_enabled         = false
    snapshot_controller_enabled = var.revised
  }

  bootstrap_profile {
    artifact_source       = "Cache"
    container_registry_id = azurerm_container_registry.main.id
  }

  auto_scaler_profile {
    expander                                      = var.revised ? "priority" : "least-waste"
    balance_similar_node_groups                   = true
    daemonset_eviction_for_empty_nodes_enabled    = true
    daemonset_eviction_for_occupied_nodes_enabled = false
    ignore_daemonsets_utilization_enabled         = true
    empty_bulk_delete_max                         = "11"
    max_graceful_termination_sec                  = "601"
    max_node_provisioning_time                    = "16m"
    max_unready_nodes                             = 4
    max_unready_percentage                        = 46
    new_pod_scale_up_delay                        = "1s"
    scan_interval                                 = "20s"
    scale_down_delay_after_add                    = "11m"
    scale_down_delay_after_delete                 = "12s"
    scale_down_delay_after_failure                = "4m"
    scale_down_unneeded                           = "13m"
    scale_down_unready                            = "21m"
    scale_down_utilization_threshold              = "0.6"
    skip_nodes_with_local_storage                 = true
    skip_nodes_with_system_pods                   = false
  }
}
