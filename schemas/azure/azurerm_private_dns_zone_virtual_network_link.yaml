description: Lets a network resolve a private zone.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/privateDnsZones/{private_dns_zone_name}/virtualNetworkLinks/{name}
api_version: "2024-06-01"
timeout_minutes: 30
lock: parent
lookup: [name, resource_group_name, private_dns_zone_name]
base: { location: global }

fields:
  - include: named
  - name: private_dns_zone_name
    description: The zone.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - name: virtual_network_id
    description: The `id` of the network.
    type: string
    presence: required
    path: properties.virtualNetwork.id
    change: replace
    compare: ignore_case
  - name: registration_enabled
    description: Whether the network's machines get records.
    type: bool
    path: properties.registrationEnabled
    default: false
  - name: resolution_policy
    description: Whether a name that is missing is tried in public DNS.
    type: string
    presence: optional_computed
    path: properties.resolutionPolicy
    one_of: [Default, NxDomainRedirect]
    compare: ignore_case
  - name: tags
    description: Tags.
    type: map(string)
    path: tags
