# `defaultPool`, `identity.ids` and `nodeResourceGroupId` are not Azure's own:
# the provider translates between them and the real document.
description: An AKS cluster and its first pool.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.ContainerService/managedClusters/{name}
api_version: "2025-10-01"
timeout_minutes: 90
lock: id
lookup: [name, resource_group_name]
base:
  sku: { name: Base }
  properties: { enableRBAC: true }
  defaultPool: { mode: System, type: VirtualMachineScaleSets, osType: Linux }

fields:
  - name: name
    description: Up to 63 letters, digits, hyphens and underscores, with a letter or digit at each end.
    type: string
    presence: required
    pattern: '[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?'
    change: replace
    compare: ignore_case
  - name: resource_group_name
    description: The resource group that holds it.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - name: location
    description: The region.
    type: string
    presence: required
    path: location
    change: replace
    compare: location
  - name: dns_prefix
    description: Up to 54 letters, digits and hyphens that start the host name of the API server.
    type: string
    presence: required
    path: properties.dnsPrefix
    pattern: '[A-Za-z0-9]([A-Za-z0-9-]{0,52}[A-Za-z0-9])?'
    change: replace
    compare: ignore_case
  - name: kubernetes_version
    description: The control plane's version.
    type: string
    presence: optional_computed
    path: properties.kubernetesVersion
  - name: sku_tier
    description: The pricing tier.
    type: string
    path: sku.tier
    default: Free
    one_of: [Free, Standard, Premium]
    compare: ignore_case
  - name: node_resource_group
    description: The group that AKS makes for the machines.
    type: string
    presence: optional_computed
    path: properties.nodeResourceGroup
    change: replace
    compare: ignore_case
  - name: oidc_issuer_enabled
    description: Whether the cluster publishes an OIDC issuer. Turning it off replaces the cluster.
    type: bool
    presence: optional_computed
    path: properties.oidcIssuerProfile.enabled
  - name: workload_identity_enabled
    description: Whether pods can sign in to Azure. Needs the issuer.
    type: bool
    path: properties.securityProfile.workloadIdentity.enabled
    default: false
  - name: tags
    description: Tags.
    type: map(string)
    path: tags
  - name: identity
    description: The control plane's identity.
    type: block
    presence: required
    path: identity
    fields:
      - name: type
        description: Whether Azure makes the identity.
        type: string
        presence: required
        path: type
        one_of: [SystemAssigned, UserAssigned]
        compare: ignore_case
      - name: identity_ids
        description: The `id` of one identity, for `UserAssigned`.
        type: set(string)
        path: ids
        pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.ManagedIdentity/userAssignedIdentities/[^/]+'
        max: 1
        compare: ignore_case
      - name: principal_id
        description: The principal, for `SystemAssigned`.
        type: string
        presence: computed
        path: principalId
      - name: tenant_id
        description: Its tenant.
        type: string
        presence: computed
        path: tenantId
  - name: default_node_pool
    description: The first system pool. What would replace a pool is an error here.
    type: block
    presence: required
    path: defaultPool
    fields:
      - name: name
        description: Up to 12 lower-case letters and digits, starting with a letter.
        type: string
        presence: required
        path: name
        pattern: '[a-z][a-z0-9]{0,11}'
        change: replace
      - name: vm_size
        description: The machines' size.
        type: string
        presence: optional_computed
        path: vmSize
        change: replace
        compare: ignore_case
      - name: node_count
        description: How many nodes. With autoscaling, only how many to start with.
        type: integer
        presence: optional_computed
        path: count
        min: 1
        max: 1000
      - name: auto_scaling_enabled
        description: Whether the cluster autoscaler decides the count.
        type: bool
        path: enableAutoScaling
        default: false
      - name: min_count
        description: The autoscaler's lower bound.
        type: integer
        path: minCount
        min: 1
        max: 1000
      - name: max_count
        description: The autoscaler's upper bound.
        type: integer
        path: maxCount
        min: 1
        max: 1000
      - name: node_labels
        description: Kubernetes labels for each node. Write `{}` to remove them all.
        type: map(string)
        presence: optional_computed
        path: nodeLabels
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
        change: replace
      - name: tags
        description: Tags.
        type: map(string)
        path: tags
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
  - name: network_profile
    description: Networking.
    type: block
    presence: optional_computed
    path: properties.networkProfile
    fields:
      - name: network_plugin
        description: The CNI.
        type: string
        presence: required
        path: networkPlugin
        one_of: [azure, kubenet, none]
        change: replace
        compare: ignore_case
      - name: network_plugin_mode
        description: Gives pods addresses from outside the subnet.
        type: string
        presence: optional_computed
        path: networkPluginMode
        one_of: [overlay]
        change: replace
        compare: ignore_case
      - name: network_data_plane
        description: What moves packets.
        type: string
        presence: optional_computed
        path: networkDataplane
        one_of: [azure, cilium]
        change: replace
        compare: ignore_case
      - name: network_policy
        description: What enforces network policies.
        type: string
        presence: optional_computed
        path: networkPolicy
        one_of: [azure, calico, cilium, none]
        change: replace
        compare: ignore_case
      - name: pod_cidr
        description: The pods' address range.
        type: string
        presence: optional_computed
        path: podCidr
        change: replace
      - name: service_cidr
        description: The services' address range.
        type: string
        presence: optional_computed
        path: serviceCidr
        change: replace
      - name: dns_service_ip
        description: The DNS service's address, within that range.
        type: string
        presence: optional_computed
        path: dnsServiceIP
        change: replace
      - name: load_balancer_sku
        description: The load balancer's tier.
        type: string
        presence: optional_computed
        path: loadBalancerSku
        one_of: [basic, standard]
        change: replace
        compare: ignore_case
      - name: outbound_type
        description: How traffic leaves.
        type: string
        presence: optional_computed
        path: outboundType
        one_of: [loadBalancer, userDefinedRouting, managedNATGateway, userAssignedNATGateway, none]
        compare: ignore_case
  - name: current_kubernetes_version
    description: The full version that is running.
    type: string
    presence: computed
    path: properties.currentKubernetesVersion
  - name: fqdn
    description: The API server's host name.
    type: string
    presence: computed
    path: properties.fqdn
  - name: node_resource_group_id
    description: The ID of `node_resource_group`.
    type: string
    presence: computed
    path: nodeResourceGroupId
    compare: ignore_case
  - name: oidc_issuer_url
    description: The `issuer` for a federated credential.
    type: string
    presence: computed
    path: properties.oidcIssuerProfile.issuerURL
  - name: kubelet_identity
    description: The identity that nodes pull images with.
    type: block
    presence: computed
    path: properties.identityProfile.kubeletidentity
    fields:
      - name: client_id
        description: Its client ID.
        type: string
        presence: computed
        path: clientId
      - name: object_id
        description: Its principal ID.
        type: string
        presence: computed
        path: objectId
      - name: user_assigned_identity_id
        description: Its resource ID.
        type: string
        presence: computed
        path: resourceId
        compare: ignore_case
  - name: kube_config
    description: The user's kubeconfig, in parts.
    type: block
    presence: computed
    sensitive: true
    transient: true
    fields:
      - name: host
        description: The API server's URL.
        type: string
        presence: computed
      - name: username
        description: The user's name.
        type: string
        presence: computed
      - name: password
        description: A bearer token.
        type: string
        presence: computed
      - name: client_certificate
        description: Base64 of PEM.
        type: string
        presence: computed
      - name: client_key
        description: Base64 of PEM.
        type: string
        presence: computed
      - name: cluster_ca_certificate
        description: Base64 of PEM.
        type: string
        presence: computed
  - name: kube_config_raw
    description: The user's kubeconfig, as Azure gives it.
    type: string
    presence: computed
    sensitive: true
    transient: true
  - name: kube_admin_config
    description: An Entra cluster's local administrator kubeconfig, in parts.
    type: block
    presence: computed
    sensitive: true
    transient: true
    fields:
      - name: host
        description: The API server's URL.
        type: string
        presence: computed
      - name: username
        description: The user's name.
        type: string
        presence: computed
      - name: password
        description: A bearer token.
        type: string
        presence: computed
      - name: client_certificate
        description: Base64 of PEM.
        type: string
        presence: computed
      - name: client_key
        description: Base64 of PEM.
        type: string
        presence: computed
      - name: cluster_ca_certificate
        description: Base64 of PEM.
        type: string
        presence: computed
  - name: kube_admin_config_raw
    description: An Entra cluster's local administrator kubeconfig, as Azure gives it.
    type: string
    presence: computed
    sensitive: true
    transient: true
