description: A resource group.
id: /subscriptions/{subscription_id}/resourceGroups/{name}
api_version: "2023-07-01"
timeout_minutes: 90
lookup: [name]

fields:
  - name: name
    description: Up to 90 letters, digits and `_-.()`, not ending in a full stop.
    type: string
    presence: required
    pattern: '[-\w.()]*[-\w()]'
    change: replace
    compare: ignore_case
  - name: location
    description: The region.
    type: string
    presence: required
    path: location
    change: replace
    compare: location
  - name: managed_by
    description: The ID of the resource that manages the group.
    type: string
    presence: optional_computed
    path: managedBy
    change: replace
    compare: ignore_case
  - name: tags
    description: Tags.
    type: map(string)
    path: tags
