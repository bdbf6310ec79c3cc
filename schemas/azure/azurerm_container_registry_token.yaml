description: A user of a registry, with the permissions of a scope map.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.ContainerRegistry/registries/{container_registry_name}/tokens/{name}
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
  - name: scope_map_id
    description: The `id` of the scope map.
    type: string
    presence: required
    path: properties.scopeMapId
    compare: ignore_case
  - name: enabled
    description: Whether it can sign in.
    type: bool
    path: properties.status
    default: true
    sent_as: { words: [disabled, enabled] }
