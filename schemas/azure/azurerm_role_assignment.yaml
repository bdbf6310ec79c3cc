description: Grants a role to a principal within a scope.
id: "{scope}/providers/Microsoft.Authorization/roleAssignments/{name}"
api_version: "2022-04-01"
timeout_minutes: 30

fields:
  - name: name
    description: A GUID. If not written, it is derived from the scope, role and principal.
    type: string
    presence: optional_computed
    pattern: '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}'
    change: replace
    compare: ignore_case
  - name: scope
    description: The ID of a management group, subscription, resource group or resource.
    type: string
    presence: required
    pattern: '(/[^/]+){2,}'
    change: replace
    compare: ignore_case
  - name: principal_id
    description: The principal's object ID, which is not its client ID.
    type: string
    presence: required
    path: properties.principalId
    change: replace
    compare: ignore_case
  - name: principal_type
    description: Spares Azure from looking up a principal that is new.
    type: string
    presence: optional_computed
    path: properties.principalType
    one_of: [User, Group, ServicePrincipal]
    change: replace
    compare: ignore_case
  - name: role_definition_name
    description: The role, by name.
    type: string
    presence: optional_computed
    change: replace
    compare: ignore_case
  - name: role_definition_id
    description: The role, by an ID that ends in `/roleDefinitions/GUID`.
    type: string
    presence: optional_computed
    path: properties.roleDefinitionId
    pattern: '(?i)(/[^/]+)+/roleDefinitions/[^/]+'
    change: replace
    compare: last_segment
  - name: skip_service_principal_aad_check
    description: Creates it as if `principal_type` were `ServicePrincipal`.
    type: bool
  - name: description
    description: Why the role is granted.
    type: string
    path: properties.description
  - name: condition
    description: An expression that narrows the role.
    type: string
    path: properties.condition
    sticky: true
    compare: trimmed
  - name: condition_version
    description: The version of its language.
    type: string
    presence: optional_computed
    path: properties.conditionVersion
    one_of: ['1.0', '2.0']
    follows: [condition]
  - name: delegated_managed_identity_resource_id
    description: The identity, for a grant across tenants.
    type: string
    path: properties.delegatedManagedIdentityResourceId
    change: replace
    compare: ignore_case
    sticky: true
