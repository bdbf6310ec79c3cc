description: A private DNS zone.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/privateDnsZones/{name}
api_version: "2024-06-01"
timeout_minutes: 30
lock: id
lookup: [name]
in_use: [CannotDeleteResource]
base: { location: global }

fields:
  - include: named
  - name: tags
    description: Tags.
    type: map(string)
    path: tags
  - name: max_number_of_record_sets
    description: The most record sets it can have.
    type: integer
    presence: computed
    path: properties.maxNumberOfRecordSets
  - name: max_number_of_virtual_network_links
    description: The most links.
    type: integer
    presence: computed
    path: properties.maxNumberOfVirtualNetworkLinks
  - name: max_number_of_virtual_network_links_with_registration
    description: The most links that register machines.
    type: integer
    presence: computed
    path: properties.maxNumberOfVirtualNetworkLinksWithRegistration

lookup_fields:
  - name: resource_group_name
    description: Its resource group. If not written, the subscription is searched.
    type: string
    presence: optional_computed
    compare: ignore_case
  - name: number_of_record_sets
    description: How many record sets it has.
    type: integer
    presence: computed
    path: properties.numberOfRecordSets
