description: A public DNS zone.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.Network/dnsZones/{name}
api_version: "2018-05-01"

fields:
  - name: name
    description: Its name.
    type: string
    presence: required
    compare: ignore_case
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
  - name: max_number_of_record_sets
    description: The most it can have.
    type: integer
    presence: computed
    path: properties.maxNumberOfRecordSets
  - name: name_servers
    description: Its name servers.
    type: list(string)
    presence: computed
    path: properties.nameServers
  - name: tags
    description: Tags.
    type: map(string)
    presence: computed
    path: tags
