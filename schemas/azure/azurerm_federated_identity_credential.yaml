description: Lets the tokens of another issuer, such as a cluster, sign in as an identity.
id: "{user_assigned_identity_id}/federatedIdentityCredentials/{name}"
api_version: "2024-11-30"
timeout_minutes: 30
lock: user_assigned_identity_id

fields:
  - name: name
    description: 3 to 120 letters, digits, hyphens and underscores.
    type: string
    presence: required
    pattern: '[A-Za-z0-9][A-Za-z0-9_-]{2,119}'
    change: replace
    compare: ignore_case
  - name: user_assigned_identity_id
    description: The `id` of the identity.
    type: string
    presence: optional_computed
    pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.ManagedIdentity/userAssignedIdentities/[^/]+'
    change: replace
    compare: ignore_case
  - name: parent_id
    description: The `id` of the identity, under its older name.
    type: string
    presence: optional_computed
    pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.ManagedIdentity/userAssignedIdentities/[^/]+'
    change: replace
    compare: ignore_case
  - name: resource_group_name
    description: If written, it must be the identity's resource group.
    type: string
    presence: optional_computed
    compare: ignore_case
  - name: issuer
    description: The issuer's URL, exactly as its tokens give it.
    type: string
    presence: required
    path: properties.issuer
  - name: subject
    description: Such as `system:serviceaccount:NAMESPACE:NAME`.
    type: string
    presence: required
    path: properties.subject
  - name: audience
    description: One audience, usually `api://AzureADTokenExchange`.
    type: list(string)
    presence: required
    path: properties.audiences
    min: 1
    max: 1
