description: A further pool of nodes in an AKS cluster.
id: "{kubernetes_cluster_id}/agentPools/{name}"
api_version: "2025-10-01"
timeout_minutes: 60
lock: kubernetes_cluster_id
lookup: [name]
lookup_id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.ContainerService/managedClusters/{kubernetes_cluster_name}/agentPools/{name}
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
  - name: node_count
    description: How many nodes. With autoscaling, only how many to start with.
    type: integer
    presence: optional_computed
    path: properties.count
    min: 0
    max: 1000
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
  - name: os_type
    description: The operating system.
    type: string
    path: properties.osType
    change: replace
    sticky: true
    default: Linux
    one_of: [Linux, Windows]
    compare: ignore_case
  - name: priority
    description: Whether Azure may take the machines back.
    type: string
    path: properties.scaleSetPriority
    change: replace
    sticky: true
    default: Regular
    one_of: [Regular, Spot]
    compare: ignore_case
  - name: eviction_policy
    description: What then happens to a spot machine.
    type: string
    presence: optional_computed
    path: properties.scaleSetEvictionPolicy
    change: replace
    one_of: [Delete, Deallocate]
    compare: ignore_case
  - name: spot_max_price
    description: The most to pay for an hour, in US dollars. With -1, the regular price.
    type: number
    presence: optional_computed
    path: properties.spotMaxPrice
    reset: -1
    change: replace
    min: -1
  - include: node_pool
    under: properties
  - name: node_image_version
    description: The image that the nodes run.
    type: string
    presence: computed
    path: properties.nodeImageVersion

lookup_fields:
  - name: kubernetes_cluster_name
    description: The cluster's name.
    type: string
    presence: required
  - name: resource_group_name
    description: The cluster's resource group.
    type: string
    presence: required
