# The `identity` block of a resource that may have both kinds at once.
- name: identity
  description: Its managed identities.
  type: block
  path: identity
  sticky: true
  fields:
    - name: type
      description: Which kinds it has.
      type: string
      presence: required
      path: type
      one_of: [SystemAssigned, UserAssigned, 'SystemAssigned, UserAssigned']
      compare: ignore_case
    - name: identity_ids
      description: The `id` of each user-assigned identity.
      type: set(string)
      path: userAssignedIdentities
      compare: ignore_case
      sent_as: keys
    - name: principal_id
      description: The system-assigned principal.
      type: string
      presence: computed
      path: principalId
      follows: [type]
    - name: tenant_id
      description: Its tenant.
      type: string
      presence: computed
      path: tenantId
      follows: [type]
