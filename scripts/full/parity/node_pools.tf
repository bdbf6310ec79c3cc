resource "azurerm_kubernetes_cluster_node_pool" "gpu" {
  name                          = "gpu"
  kubernetes_cluster_id         = azurerm_kubernetes_cluster.private.id
  mode                          = "User"
  os_type                       = "Linux"
  node_taints                   = var.revised ? [] : ["sku=gpu:NoSchedule"]
  vm_size                       = "Standard_NC48ads_A100_v4"
  auto_scaling_enabled          = true
  node_count                    = 1
  min_count                     = 1
  max_count                     = var.revised ? 4 : 3
  node_labels                   = local.tags
  max_pods                      = 50
  orchestrator_version          = "1.33"
  os_disk_size_gb               = 200
  os_disk_type                  = "Ephemeral"
  os_sku                        = var.revised ? "Ubuntu" : "AzureLinux"
  gpu_driver                    = "None"
  gpu_instance                  = "MIG1g"
  vnet_subnet_id                = azurerm_subnet.plain["nodes"].id
  pod_subnet_id                 = azurerm_subnet.plain["pods"].id
  zones                         = ["1", "2"]
  tags                          = local.tags
  temporary_name_for_rotation   = "gpuspare"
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

resource "azurerm_kubernetes_cluster_node_pool" "spot" {
  name                  = "spot"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.dual_stack.id
  vm_size               = "Standard_NC24ads_A100_v4"
  node_count            = var.revised ? 0 : 2
  gpu_driver            = "Install"
  priority              = "Spot"
  eviction_policy       = "Deallocate"
  spot_max_price        = 1.5
  node_labels           = { "kubernetes.azure.com/scalesetpriority" = "spot" }
  node_taints           = ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"]
}

resource "azurerm_kubernetes_cluster_node_pool" "rotated" {
  name                        = "rotated"
  kubernetes_cluster_id       = azurerm_kubernetes_cluster.kubenet.id
  vm_size                     = var.revised ? "Standard_E8s_v5" : "Standard_E4s_v5"
  node_count                  = 1
  temporary_name_for_rotation = "rotating"

  upgrade_settings {
    max_unavailable = "1"
  }
}
