description: A subnet.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/virtualNetworks/{virtual_network_name}/subnets/{name}
api_version: "2025-01-01"
timeout_minutes: 30
lock: parent
lookup: [name, resource_group_name, virtual_network_name]
in_use: [InUseSubnetCannotBeDeleted]
retired:
  enforce_private_link_endpoint_network_policies: write `private_endpoint_network_policies`

fields:
  - include: named
  - name: virtual_network_name
    description: The network that holds it.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - include: subnet

lookup_fields:
  - name: address_prefix
    description: Its address range, if it has just one.
    type: string
    presence: computed
    path: properties.addressPrefix
  - name: network_security_group_id
    description: Its security group.
    type: string
    presence: computed
    path: properties.networkSecurityGroup.id
  - name: route_table_id
    description: Its route table.
    type: string
    presence: computed
    path: properties.routeTable.id
