description: A virtual network.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/virtualNetworks/{name}
api_version: "2025-01-01"
timeout_minutes: 30
lock: id
lookup: [name, resource_group_name]

fields:
  - include: named
  - include: regional
  - name: address_space
    description: Its address ranges.
    type: set(string)
    presence: required
    path: properties.addressSpace.addressPrefixes
    min: 1
  - name: dns_servers
    description: DNS servers in place of Azure's.
    type: list(string)
    presence: optional_computed
    path: properties.dhcpOptions.dnsServers
    reset: []
  - name: flow_timeout_in_minutes
    description: How long connections are tracked.
    type: integer
    path: properties.flowTimeoutInMinutes
    sticky: true
    min: 4
    max: 30
  - name: bgp_community
    description: The community sent over ExpressRoute.
    type: string
    path: properties.bgpCommunities.virtualNetworkCommunity
    sticky: true
  - name: private_endpoint_vnet_policies
    description: With `Basic`, it can hold more private endpoints.
    type: string
    path: properties.privateEndpointVNetPolicies
    sticky: true
    default: Disabled
    one_of: [Disabled, Basic]
    compare: ignore_case
  - name: subnet
    description: Every subnet. Write these or `azurerm_subnet` resources, not both.
    type: blocks
    path: properties.subnets
    sticky: true
    key: name
    retired:
      address_prefix: write `address_prefixes`, which is a list
    fields:
      - name: name
        description: Its name.
        type: string
        presence: required
        path: name
        compare: ignore_case
      - include: subnet
      - name: security_group
        description: The `id` of its security group.
        type: string
        path: properties.networkSecurityGroup.id
        compare: ignore_case
      - name: route_table_id
        description: The `id` of its route table.
        type: string
        path: properties.routeTable.id
        compare: ignore_case
      - name: id
        description: Its ID.
        type: string
        presence: computed
        path: id
        compare: ignore_case
  - name: guid
    description: Its GUID.
    type: string
    presence: computed
    path: properties.resourceGuid

lookup_fields:
  - name: address_space
    description: Its address ranges.
    type: list(string)
    presence: computed
    path: properties.addressSpace.addressPrefixes
  - name: subnets
    description: The names of its subnets.
    type: list(string)
    presence: computed
    path: properties.subnets
    sent_as: { objects: name }
