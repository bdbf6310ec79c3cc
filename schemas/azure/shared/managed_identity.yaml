# An identity that AKS made.
- name: client_id
  description: Its client ID.
  type: string
  presence: computed
  path: clientId
- name: object_id
  description: Its principal ID.
  type: string
  presence: computed
  path: objectId
- name: user_assigned_identity_id
  description: Its resource ID.
  type: string
  presence: computed
  path: resourceId
  compare: ignore_case
