description: A public IP address.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/publicIPAddresses/{name}
api_version: "2025-01-01"
timeout_minutes: 30
lookup: [name, resource_group_name]
in_use: [PublicIPAddressCannotBeDeleted, PublicIPAddressInUse]
base:
  sku: { name: Standard, tier: Regional }
  properties: { publicIPAddressVersion: IPv4 }

fields:
  - include: named
  - include: regional
  - name: allocation_method
    description: Whether the address is fixed. A standard one must be.
    type: string
    presence: required
    path: properties.publicIPAllocationMethod
    one_of: [Static, Dynamic]
    compare: ignore_case
  - name: sku
    description: The kind.
    type: string
    path: sku.name
    change: replace
    sticky: true
    default: Standard
    one_of: [Basic, Standard, StandardV2]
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
  - name: ip_version
    description: The IP version.
    type: string
    path: properties.publicIPAddressVersion
    change: replace
    sticky: true
    default: IPv4
    one_of: [IPv4, IPv6]
    compare: ignore_case
  - name: zones
    description: Availability zones.
    type: set(string)
    presence: optional_computed
    path: zones
    change: replace
  - name: idle_timeout_in_minutes
    description: How long an idle connection lasts.
    type: integer
    path: properties.idleTimeoutInMinutes
    default: 4
    min: 4
    max: 30
  - name: domain_name_label
    description: The first label of a public host name for it.
    type: string
    path: properties.dnsSettings.domainNameLabel
    sticky: true
  - name: reverse_fqdn
    description: The name that reverse DNS gives.
    type: string
    path: properties.dnsSettings.reverseFqdn
    sticky: true
  - name: public_ip_prefix_id
    description: A prefix to take the address from.
    type: string
    path: properties.publicIPPrefix.id
    change: replace
    compare: ignore_case
    sticky: true
  - name: ddos_protection_mode
    description: Whether it has DDoS protection of its own.
    type: string
    path: properties.ddosSettings.protectionMode
    sticky: true
    default: VirtualNetworkInherited
    one_of: [VirtualNetworkInherited, Enabled, Disabled]
    compare: ignore_case
  - name: ip_address
    description: The address.
    type: string
    presence: computed
    path: properties.ipAddress
    follows: [allocation_method]
  - name: fqdn
    description: Its host name.
    type: string
    presence: computed
    path: properties.dnsSettings.fqdn
    follows: [domain_name_label]
