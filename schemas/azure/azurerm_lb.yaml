description: A load balancer. Frontends and rules that others add to it are left alone.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/loadBalancers/{name}
api_version: "2025-01-01"
timeout_minutes: 30
lock: id
lookup: [name, resource_group_name]
base:
  sku: { name: Standard, tier: Regional }

fields:
  - include: named
  - include: regional
  - name: sku
    description: The kind.
    type: string
    path: sku.name
    change: replace
    sticky: true
    default: Standard
    one_of: [Standard, Gateway]
    compare: ignore_case
  - name: sku_tier
    description: Whether it spans regions.
    type: string
    path: sku.tier
    change: replace
    sticky: true
    default: Regional
    one_of: [Regional, Global]
    compare: ignore_case
  - name: frontend_ip_configuration
    description: An address that it answers on.
    type: blocks
    path: properties.frontendIPConfigurations
    key: name
    shared: true
    fields:
      - name: name
        description: Its name.
        type: string
        presence: required
        path: name
        compare: ignore_case
      - name: public_ip_address_id
        description: A public address.
        type: string
        path: properties.publicIPAddress.id
        compare: ignore_case
        conflicts: [subnet_id, public_ip_prefix_id]
      - name: public_ip_prefix_id
        description: A public prefix.
        type: string
        path: properties.publicIPPrefix.id
        compare: ignore_case
        conflicts: [subnet_id]
      - name: subnet_id
        description: The subnet of a private address.
        type: string
        path: properties.subnet.id
        compare: ignore_case
      - name: private_ip_address
        description: That address.
        type: string
        presence: optional_computed
        path: properties.privateIPAddress
        follows: [subnet_id]
      - name: private_ip_address_allocation
        description: Whether Azure picks it.
        type: string
        presence: optional_computed
        path: properties.privateIPAllocationMethod
        one_of: [Dynamic, Static]
        compare: ignore_case
      - name: private_ip_address_version
        description: Its IP version.
        type: string
        presence: optional_computed
        path: properties.privateIPAddressVersion
        one_of: [IPv4, IPv6]
        compare: ignore_case
      - name: zones
        description: Its availability zones.
        type: set(string)
        presence: optional_computed
        path: zones
        change: replace
      - name: id
        description: Its ID.
        type: string
        presence: computed
        path: id
        compare: ignore_case
  - name: private_ip_address
    description: The first private address.
    type: string
    presence: computed
    path: privateAddress
    follows: [frontend_ip_configuration]
  - name: private_ip_addresses
    description: All of them.
    type: list(string)
    presence: computed
    path: privateAddresses
    follows: [frontend_ip_configuration]
