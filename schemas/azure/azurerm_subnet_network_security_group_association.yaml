description: Puts a subnet under a security group. Its ID is the subnet's.
id: "{subnet_id}"
api_version: "2025-01-01"
timeout_minutes: 30
lock: parent

fields:
  - name: subnet_id
    description: The `id` of the subnet.
    type: string
    presence: required
    change: replace
    compare: ignore_case
    pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.Network/virtualNetworks/[^/]+/subnets/[^/]+'
  - name: network_security_group_id
    description: The `id` of the group.
    type: string
    presence: required
    path: properties.networkSecurityGroup.id
    change: replace
    compare: ignore_case
    pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.Network/networkSecurityGroups/[^/]+'
