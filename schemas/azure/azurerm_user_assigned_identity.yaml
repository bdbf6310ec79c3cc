description: A managed identity with a life of its own.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{name}
api_version: "2024-11-30"
timeout_minutes: 30
lock: id
aliases: [client_id, principal_id]
lookup: [name, resource_group_name]

fields:
  - name: name
    description: 3 to 128 letters, digits, hyphens and underscores.
    type: string
    presence: required
    pattern: '[A-Za-z0-9][A-Za-z0-9_-]{2,127}'
    change: replace
    compare: ignore_case
  - name: resource_group_name
    description: The resource group that holds it.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - name: location
    description: The region.
    type: string
    presence: required
    path: location
    change: replace
    compare: location
  - name: tags
    description: Tags.
    type: map(string)
    path: tags
  - name: isolation_scope
    description: Lets only resources in its own region use it.
    type: string
    path: properties.isolationScope
    sticky: true
    one_of: [Regional]
    compare: ignore_case
    sent_as: { null_as: 'None' }
  - name: client_id
    description: What a workload signs in as.
    type: string
    presence: computed
    path: properties.clientId
  - name: principal_id
    description: What roles are assigned to.
    type: string
    presence: computed
    path: properties.principalId
  - name: tenant_id
    description: Its tenant.
    type: string
    presence: computed
    path: properties.tenantId
