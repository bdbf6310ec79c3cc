description: A network security group.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/networkSecurityGroups/{name}
api_version: "2025-01-01"
timeout_minutes: 30
lock: id
lookup: [name, resource_group_name]
in_use: [InUseNetworkSecurityGroupCannotBeDeleted]

fields:
  - include: named
  - include: regional
  - name: security_rule
    description: Every rule. Write these or `azurerm_network_security_rule` resources, not both.
    type: blocks
    path: properties.securityRules
    sticky: true
    key: name
    fields:
      - name: name
        description: Its name.
        type: string
        presence: required
        path: name
        compare: ignore_case
      - include: security_rule
