description: One rule of a network security group.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/networkSecurityGroups/{network_security_group_name}/securityRules/{name}
api_version: "2025-01-01"
timeout_minutes: 30
lock: parent

fields:
  - include: named
  - name: network_security_group_name
    description: The group that holds it.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - include: security_rule
