description: A further pool of Linux nodes in an AKS cluster.
id: "{kubernetes_cluster_id}/agentPools/{name}"
api_version: "2025-10-01"
timeout_minutes: 60
lock: kubernetes_cluster_id
base:
  properties: { type: VirtualMachineScaleSets, osType: Linux }

fields:
  - name: name
    description: Up to 12 lower-case letters and digits, starting with a letter.
    type: string
    presence: required
    pattern: '[a-z][a-z0-9]{0,11}'
    change: replace
  - name: kubernetes_cluster_id
    description: The `id` of the cluster.
    type: string
    presence: required
    pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.ContainerService/managedClusters/[^/]+'
    change: replace
    compare: ignore_case
  - name: mode
    description: Whether system pods prefer it.
    type: string
    path: properties.mode
    default: User
    one_of: [User, System]
    compare: ignore_case
  - name: node_taints
    description: Each as `key=value:Effect`.
    type: list(string)
    path: properties.nodeTaints
    compare: unordered
  - name: vm_size
    description: The machines' size.
    type: string
    presence: optional_computed
    path: properties.vmSize
    change: replace
    compare: ignore_case
  - name: node_count
    description: How many nodes. With autoscaling, only how many to start with.
    type: integer
    presence: optional_computed
    path: properties.count
    min: 0
    max: 1000
  - name: auto_scaling_enabled
    description: Whether the cluster autoscaler decides the count.
    type: bool
    path: properties.enableAutoScaling
    default: false
  - name: min_count
    description: The autoscaler's lower bound.
    type: integer
    path: properties.minCount
    min: 0
    max: 1000
  - name: max_count
    description: The autoscaler's upper bound.
    type: integer
    path: properties.maxCount
    min: 0
    max: 1000
  - name: node_labels
    description: Kubernetes labels for each node. Write `{}` to remove them all.
    type: map(string)
    presence: optional_computed
    path: properties.nodeLabels
  - name: max_pods
    description: The most pods on one node.
    type: integer
    presence: optional_computed
    path: properties.maxPods
    min: 10
    max: 250
    change: replace
  - name: orchestrator_version
    description: The nodes' Kubernetes version.
    type: string
    presence: optional_computed
    path: properties.orchestratorVersion
  - name: os_disk_size_gb
    description: The system disk's size.
    type: integer
    presence: optional_computed
    path: properties.osDiskSizeGB
    min: 1
    max: 2048
    change: replace
  - name: os_disk_type
    description: Where the system disk lives.
    type: string
    presence: optional_computed
    path: properties.osDiskType
    one_of: [Managed, Ephemeral]
    change: replace
    compare: ignore_case
  - name: os_sku
    description: The node image, such as `Ubuntu` or `AzureLinux`.
    type: string
    presence: optional_computed
    path: properties.osSKU
    change: replace
    compare: ignore_case
  - name: gpu_driver
    description: Whether AKS installs the GPU driver.
    type: string
    presence: optional_computed
    path: properties.gpuProfile.driver
    one_of: [Install, 'None']
    change: replace
    compare: ignore_case
  - name: vnet_subnet_id
    description: The nodes' subnet.
    type: string
    presence: optional_computed
    path: properties.vnetSubnetID
    change: replace
    compare: ignore_case
  - name: zones
    description: Availability zones.
    type: set(string)
    presence: optional_computed
    path: properties.availabilityZones
    change: replace
  - name: tags
    description: Tags.
    type: map(string)
    path: properties.tags
  - name: upgrade_settings
    description: How nodes are upgraded.
    type: block
    presence: optional_computed
    path: properties.upgradeSettings
    fields:
      - name: max_surge
        description: Extra nodes during an upgrade, as a number or a percentage.
        type: string
        presence: optional_computed
        path: maxSurge
        pattern: '\d+%?'
      - name: drain_timeout_in_minutes
        description: How long to wait for a node to drain.
        type: integer
        presence: optional_computed
        path: drainTimeoutInMinutes
        min: 0
        max: 1440
      - name: node_soak_duration_in_minutes
        description: How long to wait between nodes.
        type: integer
        presence: optional_computed
        path: nodeSoakDurationInMinutes
        min: 0
        max: 30
  - name: node_image_version
    description: The image that the nodes run.
    type: string
    presence: computed
    path: properties.nodeImageVersion
