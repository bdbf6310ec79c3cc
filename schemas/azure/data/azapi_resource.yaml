description: A resource of any type.
id: "{parent_id}/…/{name}?api-version=VERSION"
api_version: ""

fields:
  - name: resource_id
    description: The resource's ID.
    type: string
    presence: optional_computed
    change: replace
    compare: ignore_case
    conflicts: [name, parent_id]
  - name: name
    description: In place of that, its name.
    type: string
    presence: optional_computed
    change: replace
    compare: ignore_case
  - name: parent_id
    description: The ID of what holds the resource of that name.
    type: string
    presence: optional_computed
    change: replace
    compare: ignore_case
  - include: azapi
  - name: ignore_not_found
    description: Whether a missing resource sets `exists` to false instead of failing.
    type: bool
  - name: exists
    description: Whether there is such a resource.
    type: bool
    presence: computed
  - name: location
    description: The region.
    type: string
    presence: computed
    path: location
  - name: tags
    description: Tags.
    type: map(string)
    presence: computed
    path: tags
  - name: identity
    description: Its managed identities.
    type: block
    presence: computed
    path: identity
    fields:
      - name: type
        description: Which kinds it has.
        type: string
        presence: computed
        path: type
      - name: identity_ids
        description: The user-assigned ones.
        type: list(string)
        presence: computed
        path: userAssignedIdentities
        sent_as: keys
      - name: principal_id
        description: The system-assigned principal.
        type: string
        presence: computed
        path: principalId
      - name: tenant_id
        description: Its tenant.
        type: string
        presence: computed
        path: tenantId
