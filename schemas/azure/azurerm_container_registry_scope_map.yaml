description: A set of permissions on a registry's repositories.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.ContainerRegistry/registries/{container_registry_name}/scopeMaps/{name}
api_version: "2025-04-01"
timeout_minutes: 30
lock: parent
lookup: [name, resource_group_name, container_registry_name]
patch: true

fields:
  - include: named
  - name: container_registry_name
    description: The registry.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - name: actions
    description: Such as `repositories/NAME/content/read`.
    type: list(string)
    presence: required
    path: properties.actions
    compare: unordered
    min: 1
  - name: description
    description: What it is for.
    type: string
    path: properties.description
    sent_as: { null_as: '' }
