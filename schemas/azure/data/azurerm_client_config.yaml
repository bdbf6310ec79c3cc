description: Who the provider is signed in as.
id: /subscriptions/{subscription_id}
api_version: "2022-12-01"

fields:
  - name: client_id
    description: The application.
    type: string
    presence: computed
    path: clientId
  - name: object_id
    description: The principal.
    type: string
    presence: computed
    path: oid
  - name: tenant_id
    description: Its tenant.
    type: string
    presence: computed
    path: tid
  - name: subscription_id
    description: The provider's subscription.
    type: string
    presence: computed
