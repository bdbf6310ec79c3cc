description: Sets some properties of a resource that exists. Destroying it changes nothing.
id: "{parent_id}/…/{name}?api-version=VERSION"
api_version: ""
timeout_minutes: 30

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
  - include: azapi_body
