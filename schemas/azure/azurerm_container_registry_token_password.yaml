# The paths are those of a document that the provider makes from the token's.
description: A registry token's passwords.
id: "{container_registry_token_id}/passwords/password"
api_version: "2025-04-01"
timeout_minutes: 30
lock: container_registry_token_id

fields:
  - name: container_registry_token_id
    description: The `id` of the token.
    type: string
    presence: required
    change: replace
    compare: ignore_case
    pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.ContainerRegistry/registries/[^/]+/tokens/[^/]+'
  - name: password1
    description: The first password.
    type: block
    presence: required
    path: password1
    fields:
      - include: password
  - name: password2
    description: The second password.
    type: block
    path: password2
    fields:
      - include: password
