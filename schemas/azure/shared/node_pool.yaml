# What the default pool and any other have in common.
- name: vm_size
  description: The machines' size.
  type: string
  presence: optional_computed
  path: vmSize
  change: replace
  compare: ignore_case
- name: auto_scaling_enabled
  description: Whether the cluster autoscaler decides the count.
  type: bool
  path: enableAutoScaling
  formerly: enable_auto_scaling
  default: false
- name: node_labels
  description: Kubernetes labels for each node.
  type: map(string)
  presence: optional_computed
  path: nodeLabels
  reset: {}
- name: max_pods
  description: The most pods on one node.
  type: integer
  presence: optional_computed
  path: maxPods
  min: 10
  max: 250
  change: replace
- name: orchestrator_version
  description: The nodes' Kubernetes version.
  type: string
  presence: optional_computed
  path: orchestratorVersion
- name: os_disk_size_gb
  description: The system disk's size.
  type: integer
  presence: optional_computed
  path: osDiskSizeGB
  min: 1
  max: 2048
  change: replace
- name: os_disk_type
  description: Where the system disk lives.
  type: string
  presence: optional_computed
  path: osDiskType
  one_of: [Managed, Ephemeral]
  change: replace
  compare: ignore_case
- name: os_sku
  description: The node image, such as `Ubuntu` or `AzureLinux`.
  type: string
  presence: optional_computed
  path: osSKU
  change: replace
  compare: ignore_case
- name: gpu_driver
  description: Whether AKS installs the GPU driver.
  type: string
  presence: optional_computed
  path: gpuProfile.driver
  one_of: [Install, 'None']
  change: replace
  compare: ignore_case
- name: vnet_subnet_id
  description: The nodes' subnet.
  type: string
  presence: optional_computed
  path: vnetSubnetID
  change: replace
  compare: ignore_case
- name: zones
  description: Availability zones.
  type: set(string)
  presence: optional_computed
  path: availabilityZones
  reset: []
  change: replace
- name: tags
  description: Tags.
  type: map(string)
  path: tags
- name: temporary_name_for_rotation
  description: The pool that holds the workloads while this one is rebuilt.
  type: string
  pattern: '[a-z][a-z0-9]{0,11}'
- name: pod_subnet_id
  description: A subnet from which pods get their addresses.
  type: string
  path: podSubnetID
  change: replace
  compare: ignore_case
  sticky: true
- name: gpu_instance
  description: How each GPU is partitioned.
  type: string
  path: gpuInstanceProfile
  change: replace
  sticky: true
  one_of: [MIG1g, MIG2g, MIG3g, MIG4g, MIG7g]
  compare: ignore_case
- name: fips_enabled
  description: Whether the node image is FIPS-validated.
  type: bool
  path: enableFIPS
  change: replace
  sticky: true
  default: false
- name: host_encryption_enabled
  description: Whether the hosts encrypt disks and caches.
  type: bool
  path: enableEncryptionAtHost
  change: replace
  sticky: true
  default: false
  formerly: enable_host_encryption
- name: node_public_ip_enabled
  description: Whether each node has a public address.
  type: bool
  path: enableNodePublicIP
  change: replace
  sticky: true
  default: false
  formerly: enable_node_public_ip
- name: node_public_ip_prefix_id
  description: The prefix that those addresses come from.
  type: string
  path: nodePublicIPPrefixID
  change: replace
  compare: ignore_case
  sticky: true
- name: ultra_ssd_enabled
  description: Whether nodes can attach Ultra disks.
  type: bool
  path: enableUltraSSD
  change: replace
  sticky: true
  default: false
- name: proximity_placement_group_id
  description: A group that keeps the machines close together.
  type: string
  path: proximityPlacementGroupID
  change: replace
  compare: ignore_case
  sticky: true
- name: capacity_reservation_group_id
  description: Reserved capacity to draw on.
  type: string
  path: capacityReservationGroupID
  change: replace
  compare: ignore_case
  sticky: true
- name: host_group_id
  description: Dedicated hosts to run on.
  type: string
  path: hostGroupID
  change: replace
  compare: ignore_case
  sticky: true
- name: snapshot_id
  description: A pool snapshot to start from.
  type: string
  path: creationData.sourceResourceId
  change: replace
  compare: ignore_case
  sticky: true
- name: kubelet_disk_type
  description: The disk for images and `emptyDir` volumes.
  type: string
  presence: optional_computed
  path: kubeletDiskType
  change: replace
  one_of: [OS, Temporary]
  compare: ignore_case
- name: scale_down_mode
  description: What happens to a node that is not needed.
  type: string
  path: scaleDownMode
  sticky: true
  default: Delete
  one_of: [Delete, Deallocate]
  compare: ignore_case
- name: workload_runtime
  description: What runs the pods.
  type: string
  presence: optional_computed
  path: workloadRuntime
  change: replace
  one_of: [OCIContainer, WasmWasi, KataVmIsolation]
  compare: ignore_case
- name: upgrade_settings
  description: How nodes are upgraded.
  type: block
  presence: optional_computed
  path: upgradeSettings
  fields:
    - name: max_surge
      description: Extra nodes during an upgrade, as a number or a percentage.
      type: string
      presence: optional_computed
      path: maxSurge
      pattern: '\d+%?'
      reset: 10%
      conflicts: [max_unavailable]
      follows: [max_unavailable]
    - name: max_unavailable
      description: Nodes that may be down at once, in place of extra ones. Not for system pools.
      type: string
      presence: optional_computed
      path: maxUnavailable
      pattern: '\d+%?'
      reset: '0'
    - name: drain_timeout_in_minutes
      description: How long to wait for a node to drain.
      type: integer
      presence: optional_computed
      path: drainTimeoutInMinutes
      min: 0
      max: 1440
      reset: 30
    - name: node_soak_duration_in_minutes
      description: How long to wait between nodes.
      type: integer
      presence: optional_computed
      path: nodeSoakDurationInMinutes
      min: 0
      max: 30
      reset: 0
    - name: undrainable_node_behavior
      description: What happens to a node that will not drain.
      type: string
      presence: optional_computed
      path: undrainableNodeBehavior
      one_of: [Cordon, Schedule]
      compare: ignore_case
      reset: Schedule
- name: kubelet_config
  description: The kubelet's settings.
  type: block
  path: kubeletConfig
  change: replace
  sticky: true
  fields:
    - name: allowed_unsafe_sysctls
      description: Unsafe sysctls that pods may set.
      type: set(string)
      path: allowedUnsafeSysctls
    - name: container_log_max_files
      description: Log files kept for each container.
      type: integer
      path: containerLogMaxFiles
      min: 2
    - name: container_log_max_size_mb
      description: The size at which a log is rotated.
      type: integer
      path: containerLogMaxSizeMB
    - name: cpu_cfs_quota_enabled
      description: Whether CPU limits are enforced.
      type: bool
      path: cpuCfsQuota
      default: true
    - name: cpu_cfs_quota_period
      description: The period over which they are, such as `100ms`.
      type: string
      path: cpuCfsQuotaPeriod
    - name: cpu_manager_policy
      description: Whether pods can have cores to themselves.
      type: string
      path: cpuManagerPolicy
      one_of: [none, static]
      compare: ignore_case
    - name: image_gc_high_threshold
      description: The disk usage, in percent, at which images are removed.
      type: integer
      path: imageGcHighThreshold
      min: 0
      max: 100
    - name: image_gc_low_threshold
      description: The usage at which that stops.
      type: integer
      path: imageGcLowThreshold
      min: 0
      max: 100
    - name: pod_max_pid
      description: The most processes in a pod.
      type: integer
      path: podMaxPids
    - name: topology_manager_policy
      description: How strictly cores and devices share a NUMA node.
      type: string
      path: topologyManagerPolicy
      one_of: [none, best-effort, restricted, single-numa-node]
      compare: ignore_case
- name: linux_os_config
  description: The kernel's settings.
  type: block
  path: linuxOSConfig
  change: replace
  sticky: true
  fields:
    - name: swap_file_size_mb
      description: The swap file's size.
      type: integer
      path: swapFileSizeMB
    - name: transparent_huge_page
      description: When huge pages are used.
      type: string
      path: transparentHugePageEnabled
      one_of: [always, madvise, never]
      compare: ignore_case
      formerly: transparent_huge_page_enabled
    - name: transparent_huge_page_defrag
      description: When memory is compacted for them.
      type: string
      path: transparentHugePageDefrag
      one_of: [always, defer, defer+madvise, madvise, never]
      compare: ignore_case
    - name: sysctl_config
      description: Kernel parameters.
      type: block
      path: sysctls
      fields:
        - name: fs_aio_max_nr
          description: Sets `fs.aio-max-nr`.
          type: integer
          path: fsAioMaxNr
        - name: fs_file_max
          description: Sets `fs.file-max`.
          type: integer
          path: fsFileMax
        - name: fs_inotify_max_user_watches
          description: Sets `fs.inotify.max_user_watches`.
          type: integer
          path: fsInotifyMaxUserWatches
        - name: fs_nr_open
          description: Sets `fs.nr_open`.
          type: integer
          path: fsNrOpen
        - name: kernel_threads_max
          description: Sets `kernel.threads-max`.
          type: integer
          path: kernelThreadsMax
        - name: net_core_netdev_max_backlog
          description: Sets `net.core.netdev_max_backlog`.
          type: integer
          path: netCoreNetdevMaxBacklog
        - name: net_core_optmem_max
          description: Sets `net.core.optmem_max`.
          type: integer
          path: netCoreOptmemMax
        - name: net_core_rmem_default
          description: Sets `net.core.rmem_default`.
          type: integer
          path: netCoreRmemDefault
        - name: net_core_rmem_max
          description: Sets `net.core.rmem_max`.
          type: integer
          path: netCoreRmemMax
        - name: net_core_somaxconn
          description: Sets `net.core.somaxconn`.
          type: integer
          path: netCoreSomaxconn
        - name: net_core_wmem_default
          description: Sets `net.core.wmem_default`.
          type: integer
          path: netCoreWmemDefault
        - name: net_core_wmem_max
          description: Sets `net.core.wmem_max`.
          type: integer
          path: netCoreWmemMax
        - name: net_ipv4_neigh_default_gc_thresh1
          description: Sets `net.ipv4.neigh.default.gc_thresh1`.
          type: integer
          path: netIpv4NeighDefaultGcThresh1
        - name: net_ipv4_neigh_default_gc_thresh2
          description: Sets `net.ipv4.neigh.default.gc_thresh2`.
          type: integer
          path: netIpv4NeighDefaultGcThresh2
        - name: net_ipv4_neigh_default_gc_thresh3
          description: Sets `net.ipv4.neigh.default.gc_thresh3`.
          type: integer
          path: netIpv4NeighDefaultGcThresh3
        - name: net_ipv4_tcp_fin_timeout
          description: Sets `net.ipv4.tcp_fin_timeout`.
          type: integer
          path: netIpv4TcpFinTimeout
        - name: net_ipv4_tcp_keepalive_intvl
          description: Sets `net.ipv4.tcp_keepalive_intvl`.
          type: integer
          path: netIpv4TcpkeepaliveIntvl
          min: 10
          max: 90
        - name: net_ipv4_tcp_keepalive_probes
          description: Sets `net.ipv4.tcp_keepalive_probes`.
          type: integer
          path: netIpv4TcpKeepaliveProbes
        - name: net_ipv4_tcp_keepalive_time
          description: Sets `net.ipv4.tcp_keepalive_time`.
          type: integer
          path: netIpv4TcpKeepaliveTime
        - name: net_ipv4_tcp_max_syn_backlog
          description: Sets `net.ipv4.tcp_max_syn_backlog`.
          type: integer
          path: netIpv4TcpMaxSynBacklog
        - name: net_ipv4_tcp_max_tw_buckets
          description: Sets `net.ipv4.tcp_max_tw_buckets`.
          type: integer
          path: netIpv4TcpMaxTwBuckets
        - name: net_ipv4_tcp_tw_reuse
          description: Sets `net.ipv4.tcp_tw_reuse`.
          type: bool
          path: netIpv4TcpTwReuse
        - name: net_netfilter_nf_conntrack_buckets
          description: Sets `net.netfilter.nf_conntrack_buckets`.
          type: integer
          path: netNetfilterNfConntrackBuckets
          min: 65536
          max: 524288
        - name: net_netfilter_nf_conntrack_max
          description: Sets `net.netfilter.nf_conntrack_max`.
          type: integer
          path: netNetfilterNfConntrackMax
          min: 131072
          max: 2097152
        - name: vm_max_map_count
          description: Sets `vm.max_map_count`.
          type: integer
          path: vmMaxMapCount
        - name: vm_swappiness
          description: Sets `vm.swappiness`.
          type: integer
          path: vmSwappiness
        - name: vm_vfs_cache_pressure
          description: Sets `vm.vfs_cache_pressure`.
          type: integer
          path: vmVfsCachePressure
