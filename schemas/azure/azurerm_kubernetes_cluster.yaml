# `defaultPool`, `maintenance` and `nodeResourceGroupId` are not Azure's own:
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
retired:
  api_server_authorized_ip_ranges: write `authorized_ip_ranges` in an `api_server_access_profile` block
  enable_pod_security_policy: Kubernetes no longer has pod security policies, so remove it
  public_network_access_enabled: use `private_cluster_enabled` or `api_server_access_profile`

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
    presence: optional_computed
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
        path: userAssignedIdentities
        sent_as: keys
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
    description: The first system pool. What would replace a pool rotates it, and keeps the cluster.
    type: block
    presence: required
    path: defaultPool
    retired:
      node_taints: use `only_critical_addons_enabled`, or taint a pool of its own
    fields:
      - name: name
        description: Up to 12 lower-case letters and digits, starting with a letter.
        type: string
        presence: required
        path: name
        pattern: '[a-z][a-z0-9]{0,11}'
        change: replace
      - name: node_count
        description: How many nodes. With autoscaling, only how many to start with.
        type: integer
        presence: optional_computed
        path: count
        min: 1
        max: 1000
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
      - name: type
        description: What holds the machines.
        type: string
        path: type
        sticky: true
        default: VirtualMachineScaleSets
        one_of: [VirtualMachineScaleSets]
        compare: ignore_case
        change: replace
      - name: only_critical_addons_enabled
        description: Whether a taint keeps ordinary pods away.
        type: bool
        path: nodeTaints
        sticky: true
        default: false
        sent_as: { member: 'CriticalAddonsOnly=true:NoSchedule' }
      - include: node_pool
  - name: network_profile
    description: Networking.
    type: block
    presence: optional_computed
    path: properties.networkProfile
    retired:
      docker_bridge_cidr: AKS no longer uses it, so remove it
      outbound_ip_address_ids: write it in a `load_balancer_profile` block
      outbound_ip_prefix_ids: write it in a `load_balancer_profile` block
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
        formerly: ebpf_data_plane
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
      - name: network_mode
        description: How the Azure CNI attaches pods.
        type: string
        presence: optional_computed
        path: networkMode
        change: replace
        one_of: [transparent, bridge]
        compare: ignore_case
      - name: pod_cidrs
        description: The pods' ranges, one for each IP version.
        type: list(string)
        presence: optional_computed
        path: podCidrs
        change: replace
      - name: service_cidrs
        description: The services' ranges, one for each IP version.
        type: list(string)
        presence: optional_computed
        path: serviceCidrs
        change: replace
      - name: ip_versions
        description: The IP versions in use.
        type: list(string)
        presence: optional_computed
        path: ipFamilies
        change: replace
        one_of: [IPv4, IPv6]
        compare: ignore_case
      - name: advanced_networking
        description: Advanced Container Networking Services.
        type: block
        path: advancedNetworking
        sticky: true
        switch: enabled
        fields:
          - name: observability_enabled
            description: Whether network metrics and flows are collected.
            type: bool
            path: observability.enabled
            default: false
          - name: security_enabled
            description: Whether policies can name hosts. Needs Cilium.
            type: bool
            path: security.enabled
            default: false
      - name: load_balancer_profile
        description: Outbound traffic through the load balancer.
        type: block
        presence: optional_computed
        path: loadBalancerProfile
        follows: [outbound_type]
        fields:
          - name: managed_outbound_ip_count
            description: IPv4 addresses for AKS to make.
            type: integer
            presence: optional_computed
            path: managedOutboundIPs.count
            min: 1
            max: 100
            conflicts: [outbound_ip_address_ids, outbound_ip_prefix_ids]
            follows: [outbound_ip_address_ids, outbound_ip_prefix_ids]
          - name: managed_outbound_ipv6_count
            description: IPv6 addresses for AKS to make.
            type: integer
            presence: optional_computed
            path: managedOutboundIPs.countIPv6
            min: 0
            max: 100
            conflicts: [outbound_ip_address_ids, outbound_ip_prefix_ids]
            follows: [outbound_ip_address_ids, outbound_ip_prefix_ids]
          - name: outbound_ip_address_ids
            description: Public addresses of your own.
            type: set(string)
            path: outboundIPs.publicIPs
            compare: ignore_case
            sent_as: { objects: id }
            conflicts: [outbound_ip_prefix_ids]
          - name: outbound_ip_prefix_ids
            description: Public prefixes of your own.
            type: set(string)
            path: outboundIPPrefixes.publicIPPrefixes
            compare: ignore_case
            sent_as: { objects: id }
          - name: outbound_ports_allocated
            description: SNAT ports for each node. With 0, Azure decides.
            type: integer
            path: allocatedOutboundPorts
            default: 0
            min: 0
            max: 64000
          - name: idle_timeout_in_minutes
            description: How long an idle flow lasts.
            type: integer
            path: idleTimeoutInMinutes
            default: 30
            min: 4
            max: 100
          - name: backend_pool_type
            description: How nodes join the load balancer.
            type: string
            path: backendPoolType
            default: NodeIPConfiguration
            one_of: [NodeIPConfiguration, NodeIP]
            compare: ignore_case
          - name: effective_outbound_ips
            description: The IDs of the addresses in use.
            type: set(string)
            presence: computed
            path: effectiveOutboundIPs
            compare: ignore_case
            sent_as: { objects: id }
            follows: [managed_outbound_ip_count, managed_outbound_ipv6_count, outbound_ip_address_ids, outbound_ip_prefix_ids]
      - name: nat_gateway_profile
        description: Outbound traffic through a NAT gateway that AKS makes.
        type: block
        presence: optional_computed
        path: natGatewayProfile
        follows: [outbound_type]
        fields:
          - name: managed_outbound_ip_count
            description: Addresses for AKS to make.
            type: integer
            presence: optional_computed
            path: managedOutboundIPProfile.count
            min: 1
            max: 16
          - name: idle_timeout_in_minutes
            description: How long an idle flow lasts.
            type: integer
            path: idleTimeoutInMinutes
            default: 4
            min: 4
            max: 120
          - name: effective_outbound_ips
            description: The IDs of the addresses in use.
            type: set(string)
            presence: computed
            path: effectiveOutboundIPs
            compare: ignore_case
            sent_as: { objects: id }
            follows: [managed_outbound_ip_count]
  - name: node_provisioning_profile
    description: Node auto-provisioning, which is Karpenter run by AKS.
    type: block
    sticky: true
    fields:
      - name: mode
        description: With `Auto`, it is on.
        type: string
        path: properties.nodeProvisioningProfile.mode
        default: Manual
        one_of: [Manual, Auto]
        compare: ignore_case
      - name: default_node_pools
        description: Whether AKS makes NodePools of its own.
        type: string
        path: properties.nodeProvisioningProfile.defaultNodePools
        default: Auto
        one_of: [Auto, 'None']
        compare: ignore_case
  - name: ai_toolchain_operator_enabled
    description: Whether AKS runs KAITO. Needs the issuer.
    type: bool
    path: properties.aiToolchainOperatorProfile.enabled
    sticky: true
    default: false
  - name: private_cluster_enabled
    description: Whether the API server has only a private address.
    type: bool
    path: properties.apiServerAccessProfile.enablePrivateCluster
    change: replace
    sticky: true
    default: false
  - name: private_cluster_public_fqdn_enabled
    description: Whether public DNS gives that address too.
    type: bool
    path: properties.apiServerAccessProfile.enablePrivateClusterPublicFQDN
    sticky: true
    default: false
  - name: private_dns_zone_id
    description: The `id` of a zone for its name, or `System` or `None`.
    type: string
    presence: optional_computed
    path: properties.apiServerAccessProfile.privateDNSZone
    change: replace
    compare: ignore_case
  - name: dns_prefix_private_cluster
    description: In place of `dns_prefix`, with a private zone of your own.
    type: string
    presence: optional_computed
    path: properties.fqdnSubdomain
    change: replace
    compare: ignore_case
  - name: run_command_enabled
    description: Whether `az aks command invoke` works.
    type: bool
    path: properties.apiServerAccessProfile.disableRunCommand
    sticky: true
    default: true
    sent_as: opposite
  - name: api_server_access_profile
    description: Who can reach the API server.
    type: block
    sticky: true
    fields:
      - name: authorized_ip_ranges
        description: The only ranges that can.
        type: set(string)
        path: properties.apiServerAccessProfile.authorizedIPRanges
      - name: virtual_network_integration_enabled
        description: Whether it has an address in the cluster's network.
        type: bool
        path: properties.apiServerAccessProfile.enableVnetIntegration
        default: false
        formerly: vnet_integration_enabled
      - name: subnet_id
        description: The delegated subnet for that address.
        type: string
        path: properties.apiServerAccessProfile.subnetId
        compare: ignore_case
  - name: role_based_access_control_enabled
    description: Whether Kubernetes RBAC is on.
    type: bool
    path: properties.enableRBAC
    change: replace
    sticky: true
    default: true
  - name: local_account_disabled
    description: Whether Entra ID is the only way in.
    type: bool
    path: properties.disableLocalAccounts
    sticky: true
    default: false
  - name: azure_active_directory_role_based_access_control
    description: Sign-in through Entra ID. Removing it replaces the cluster.
    type: block
    path: properties.aadProfile
    sticky: true
    switch: managed
    retired:
      managed: Entra integration is always managed now, so remove it
      client_app_id: AKS manages the applications now, so remove it
      server_app_id: AKS manages the applications now, so remove it
      server_app_secret: AKS manages the applications now, so remove it
    fields:
      - name: tenant_id
        description: The tenant.
        type: string
        presence: optional_computed
        path: tenantID
        compare: ignore_case
      - name: admin_group_object_ids
        description: Groups whose members administer the cluster.
        type: list(string)
        path: adminGroupObjectIDs
        compare: ignore_case
      - name: azure_rbac_enabled
        description: Whether Azure roles authorize Kubernetes requests.
        type: bool
        path: enableAzureRBAC
        default: false
  - name: linux_profile
    description: SSH access to the nodes.
    type: block
    path: properties.linuxProfile
    change: replace
    sticky: true
    fields:
      - name: admin_username
        description: The account's name.
        type: string
        presence: required
        path: adminUsername
      - name: ssh_key
        description: Its key.
        type: blocks
        presence: required
        path: ssh.publicKeys
        max: 1
        fields:
          - name: key_data
            description: The public key, in OpenSSH's form.
            type: string
            presence: required
            path: keyData
            compare: trimmed
  - name: disk_encryption_set_id
    description: The keys that encrypt the nodes' disks.
    type: string
    path: properties.diskEncryptionSetID
    change: replace
    compare: ignore_case
    sticky: true
  - name: automatic_upgrade_channel
    description: Which Kubernetes upgrades AKS makes by itself.
    type: string
    path: properties.autoUpgradeProfile.upgradeChannel
    sticky: true
    one_of: [patch, rapid, stable, node-image]
    compare: ignore_case
    sent_as: { null_as: none }
    formerly: automatic_channel_upgrade
  - name: node_os_upgrade_channel
    description: How the nodes' system is patched.
    type: string
    presence: optional_computed
    path: properties.autoUpgradeProfile.nodeOSUpgradeChannel
    one_of: [NodeImage, SecurityPatch, Unmanaged, 'None']
    compare: ignore_case
    reset: NodeImage
    formerly: node_os_channel_upgrade
  - name: maintenance_window_auto_upgrade
    description: When Kubernetes may be upgraded.
    type: block
    path: maintenance.aksManagedAutoUpgradeSchedule
    sticky: true
    fields:
      - include: maintenance_window
  - name: maintenance_window_node_os
    description: When the nodes' system may be patched.
    type: block
    path: maintenance.aksManagedNodeOSUpgradeSchedule
    sticky: true
    fields:
      - include: maintenance_window
  - name: support_plan
    description: How long a version is supported.
    type: string
    path: properties.supportPlan
    sticky: true
    default: KubernetesOfficial
    one_of: [KubernetesOfficial, AKSLongTermSupport]
    compare: ignore_case
  - name: cost_analysis_enabled
    description: Whether costs are broken down by namespace. Needs a paid `sku_tier`.
    type: bool
    path: properties.metricsProfile.costAnalysis.enabled
    sticky: true
    default: false
  - name: image_cleaner_enabled
    description: Whether unused images are removed.
    type: bool
    path: properties.securityProfile.imageCleaner.enabled
    sticky: true
    default: false
  - name: image_cleaner_interval_hours
    description: How often.
    type: integer
    presence: optional_computed
    path: properties.securityProfile.imageCleaner.intervalHours
    min: 24
    max: 2160
    reset: 168
    follows: [image_cleaner_enabled]
  - name: custom_ca_trust_certificates_base64
    description: Further authorities that the nodes trust.
    type: list(string)
    path: properties.securityProfile.customCATrustCertificates
    sticky: true
    compare: unordered
    max: 10
  - name: azure_policy_enabled
    description: Whether the Azure Policy add-on runs.
    type: bool
    path: properties.addonProfiles.azurepolicy.enabled
    sticky: true
    default: false
  - name: open_service_mesh_enabled
    description: Whether the Open Service Mesh add-on runs.
    type: bool
    path: properties.addonProfiles.openServiceMesh.enabled
    sticky: true
    default: false
  - name: http_application_routing_enabled
    description: Whether the older routing add-on runs.
    type: bool
    path: properties.addonProfiles.httpApplicationRouting.enabled
    sticky: true
    default: false
  - name: oms_agent
    description: Container Insights.
    type: block
    path: properties.addonProfiles.omsagent
    sticky: true
    switch: enabled
    fields:
      - name: log_analytics_workspace_id
        description: Where logs go.
        type: string
        presence: required
        path: config.logAnalyticsWorkspaceResourceID
        compare: ignore_case
      - name: msi_auth_for_monitoring_enabled
        description: Whether the agent uses the cluster's identity.
        type: bool
        path: config.useAADAuth
        default: false
        sent_as: text
      - name: oms_agent_identity
        description: The add-on's identity.
        type: block
        presence: computed
        path: identity
        follows: [msi_auth_for_monitoring_enabled]
        fields:
          - include: managed_identity
  - name: key_vault_secrets_provider
    description: The CSI driver for Key Vault.
    type: block
    path: properties.addonProfiles.azureKeyvaultSecretsProvider
    sticky: true
    switch: enabled
    fields:
      - name: secret_rotation_enabled
        description: Whether mounted secrets are refreshed.
        type: bool
        path: config.enableSecretRotation
        default: false
        sent_as: text
      - name: secret_rotation_interval
        description: How often.
        type: string
        path: config.rotationPollInterval
        default: 2m
      - name: secret_identity
        description: The add-on's identity.
        type: block
        presence: computed
        path: identity
        fields:
          - include: managed_identity
  - name: ingress_application_gateway
    description: The ingress controller for Application Gateway.
    type: block
    path: properties.addonProfiles.ingressApplicationGateway
    sticky: true
    switch: enabled
    fields:
      - name: gateway_id
        description: A gateway that exists.
        type: string
        path: config.applicationGatewayId
        compare: ignore_case
        conflicts: [gateway_name, subnet_cidr, subnet_id]
      - name: gateway_name
        description: The name of a gateway for AKS to make.
        type: string
        path: config.applicationGatewayName
      - name: subnet_cidr
        description: The range of a new subnet for it.
        type: string
        path: config.subnetCIDR
        conflicts: [subnet_id]
      - name: subnet_id
        description: A subnet for it that exists.
        type: string
        path: config.subnetId
        compare: ignore_case
      - name: effective_gateway_id
        description: The gateway in use.
        type: string
        presence: computed
        path: config.effectiveApplicationGatewayId
        compare: ignore_case
        follows: [gateway_id, gateway_name]
      - name: ingress_application_gateway_identity
        description: The add-on's identity.
        type: block
        presence: computed
        path: identity
        fields:
          - include: managed_identity
  - name: web_app_routing
    description: The managed ingress controller.
    type: block
    path: properties.ingressProfile.webAppRouting
    sticky: true
    switch: enabled
    retired:
      dns_zone_id: write `dns_zone_ids`, which is a list
    fields:
      - name: dns_zone_ids
        description: Zones in which it keeps records. It may be empty.
        type: list(string)
        presence: required
        path: dnsZoneResourceIds
        compare: ignore_case
      - name: default_nginx_controller
        description: The default controller's load balancer.
        type: string
        path: nginx.defaultIngressControllerType
        default: AnnotationControlled
        one_of: [AnnotationControlled, External, Internal, 'None']
        compare: ignore_case
      - name: web_app_routing_identity
        description: The add-on's identity.
        type: block
        presence: computed
        path: identity
        fields:
          - include: managed_identity
  - name: microsoft_defender
    description: Defender for Containers.
    type: block
    path: properties.securityProfile.defender
    sticky: true
    switch: securityMonitoring.enabled
    fields:
      - name: log_analytics_workspace_id
        description: Where its findings go.
        type: string
        presence: required
        path: logAnalyticsWorkspaceResourceId
        compare: ignore_case
  - name: monitor_metrics
    description: Managed Prometheus.
    type: block
    path: properties.azureMonitorProfile.metrics
    sticky: true
    switch: enabled
    fields:
      - name: annotations_allowed
        description: Annotations to export, separated by commas.
        type: string
        path: kubeStateMetrics.metricAnnotationsAllowList
      - name: labels_allowed
        description: Labels to export, separated by commas.
        type: string
        path: kubeStateMetrics.metricLabelsAllowlist
  - name: workload_autoscaler_profile
    description: Autoscalers for pods.
    type: block
    sticky: true
    fields:
      - name: keda_enabled
        description: Whether KEDA runs.
        type: bool
        path: properties.workloadAutoScalerProfile.keda.enabled
        default: false
      - name: vertical_pod_autoscaler_enabled
        description: Whether the vertical autoscaler runs.
        type: bool
        path: properties.workloadAutoScalerProfile.verticalPodAutoscaler.enabled
        default: false
  - name: storage_profile
    description: The CSI drivers.
    type: block
    sticky: true
    retired:
      disk_driver_version: there is only one version now, so remove it
    fields:
      - name: blob_driver_enabled
        description: For Blob Storage.
        type: bool
        path: properties.storageProfile.blobCSIDriver.enabled
        default: false
      - name: disk_driver_enabled
        description: For managed disks.
        type: bool
        path: properties.storageProfile.diskCSIDriver.enabled
        default: true
      - name: file_driver_enabled
        description: For Azure Files.
        type: bool
        path: properties.storageProfile.fileCSIDriver.enabled
        default: true
      - name: snapshot_controller_enabled
        description: For volume snapshots.
        type: bool
        path: properties.storageProfile.snapshotController.enabled
        default: true
  - name: bootstrap_profile
    description: Where nodes get AKS's own images.
    type: block
    sticky: true
    fields:
      - name: artifact_source
        description: From Microsoft, or through a registry.
        type: string
        path: properties.bootstrapProfile.artifactSource
        default: Direct
        one_of: [Direct, Cache]
        compare: ignore_case
      - name: container_registry_id
        description: That registry.
        type: string
        path: properties.bootstrapProfile.containerRegistryId
        compare: ignore_case
  - name: auto_scaler_profile
    description: The cluster autoscaler's settings.
    type: block
    presence: optional_computed
    path: properties.autoScalerProfile
    fields:
      - name: expander
        description: How it picks the pool to grow.
        type: string
        presence: optional_computed
        path: expander
        one_of: [least-waste, most-pods, priority, random]
        compare: ignore_case
        reset: random
      - name: balance_similar_node_groups
        description: Whether it keeps similar pools the same size.
        type: bool
        presence: optional_computed
        path: balance-similar-node-groups
        sent_as: text
        reset: false
      - name: daemonset_eviction_for_empty_nodes_enabled
        description: Whether DaemonSet pods are evicted from an empty node.
        type: bool
        presence: optional_computed
        path: daemonset-eviction-for-empty-nodes
        reset: false
      - name: daemonset_eviction_for_occupied_nodes_enabled
        description: Whether they are from any other.
        type: bool
        presence: optional_computed
        path: daemonset-eviction-for-occupied-nodes
        reset: true
      - name: ignore_daemonsets_utilization_enabled
        description: Whether DaemonSet pods are left out of a node's usage.
        type: bool
        presence: optional_computed
        path: ignore-daemonsets-utilization
        reset: false
      - name: empty_bulk_delete_max
        description: The most empty nodes to delete at once.
        type: string
        presence: optional_computed
        path: max-empty-bulk-delete
        reset: '10'
      - name: max_graceful_termination_sec
        description: Seconds to wait for pods to end.
        type: string
        presence: optional_computed
        path: max-graceful-termination-sec
        reset: '600'
      - name: max_node_provisioning_time
        description: How long to wait for a new node.
        type: string
        presence: optional_computed
        path: max-node-provision-time
        reset: 15m
      - name: max_unready_nodes
        description: Unready nodes that never stop it.
        type: integer
        presence: optional_computed
        path: ok-total-unready-count
        sent_as: text
        reset: 3
      - name: max_unready_percentage
        description: The share of unready nodes that does.
        type: number
        presence: optional_computed
        path: max-total-unready-percentage
        sent_as: text
        reset: 45
      - name: new_pod_scale_up_delay
        description: How old a pending pod must be to count.
        type: string
        presence: optional_computed
        path: new-pod-scale-up-delay
        reset: 0s
      - name: scan_interval
        description: How often it looks.
        type: string
        presence: optional_computed
        path: scan-interval
        reset: 10s
      - name: scale_down_delay_after_add
        description: The pause in shrinking after a node is added.
        type: string
        presence: optional_computed
        path: scale-down-delay-after-add
        reset: 10m
      - name: scale_down_delay_after_delete
        description: The pause after one is deleted.
        type: string
        presence: optional_computed
        path: scale-down-delay-after-delete
        reset: 10s
      - name: scale_down_delay_after_failure
        description: The pause after a failure.
        type: string
        presence: optional_computed
        path: scale-down-delay-after-failure
        reset: 3m
      - name: scale_down_unneeded
        description: How long a node must be unneeded before it goes.
        type: string
        presence: optional_computed
        path: scale-down-unneeded-time
        reset: 10m
      - name: scale_down_unready
        description: The same, for a node that is not ready.
        type: string
        presence: optional_computed
        path: scale-down-unready-time
        reset: 20m
      - name: scale_down_utilization_threshold
        description: The usage below which a node is unneeded.
        type: string
        presence: optional_computed
        path: scale-down-utilization-threshold
        reset: '0.5'
      - name: skip_nodes_with_local_storage
        description: Whether pods with local storage keep their node.
        type: bool
        presence: optional_computed
        path: skip-nodes-with-local-storage
        sent_as: text
        reset: false
      - name: skip_nodes_with_system_pods
        description: Whether system pods keep theirs.
        type: bool
        presence: optional_computed
        path: skip-nodes-with-system-pods
        sent_as: text
        reset: true
  - name: private_fqdn
    description: A private API server's host name.
    type: string
    presence: computed
    path: properties.privateFQDN
  - name: portal_fqdn
    description: The host name that the portal uses.
    type: string
    presence: computed
    path: properties.azurePortalFQDN
  - name: http_application_routing_zone_name
    description: The older routing add-on's DNS zone.
    type: string
    presence: computed
    path: properties.addonProfiles.httpApplicationRouting.config.HTTPApplicationRoutingZoneName
    follows: [http_application_routing_enabled]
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
    follows: [private_cluster_public_fqdn_enabled]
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
    description: The identity that nodes pull images with. Write all three arguments or none.
    type: block
    presence: optional_computed
    path: properties.identityProfile.kubeletidentity
    fields:
      - name: client_id
        description: Its client ID.
        type: string
        presence: optional_computed
        path: clientId
        change: replace
        compare: ignore_case
      - name: object_id
        description: Its principal ID.
        type: string
        presence: optional_computed
        path: objectId
        change: replace
        compare: ignore_case
      - name: user_assigned_identity_id
        description: Its resource ID.
        type: string
        presence: optional_computed
        path: resourceId
        change: replace
        compare: ignore_case
  - name: kube_config
    description: The user's kubeconfig, in parts.
    type: block
    presence: computed
    sensitive: true
    transient: true
    fields:
      - include: kube_config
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
      - include: kube_config
  - name: kube_admin_config_raw
    description: An Entra cluster's local administrator kubeconfig, as Azure gives it.
    type: string
    presence: computed
    sensitive: true
    transient: true

lookup_fields:
  - name: api_server_authorized_ip_ranges
    description: The only ranges that can reach the API server.
    type: set(string)
    presence: computed
    path: properties.apiServerAccessProfile.authorizedIPRanges
  - name: agent_pool_profile
    description: Every pool.
    type: blocks
    presence: computed
    path: properties.agentPoolProfiles
    fields:
      - name: name
        description: Its name.
        type: string
        presence: computed
        path: name
      - name: type
        description: What holds the machines.
        type: string
        presence: computed
        path: type
      - name: count
        description: How many nodes it has.
        type: integer
        presence: computed
        path: count
      - name: min_count
        description: The autoscaler's lower bound.
        type: integer
        presence: computed
        path: minCount
      - name: max_count
        description: The autoscaler's upper bound.
        type: integer
        presence: computed
        path: maxCount
      - name: os_type
        description: The operating system.
        type: string
        presence: computed
        path: osType
      - name: node_taints
        description: Its taints.
        type: list(string)
        presence: computed
        path: nodeTaints
      - include: node_pool
