description: A subscription.
id: /subscriptions/{subscription_id}
api_version: "2022-12-01"

fields:
  - name: subscription_id
    description: Its GUID. If not written, the provider's.
    type: string
    presence: optional_computed
  - name: display_name
    description: Its name.
    type: string
    presence: computed
    path: displayName
  - name: state
    description: Such as `Enabled`.
    type: string
    presence: computed
    path: state
  - name: tenant_id
    description: Its tenant.
    type: string
    presence: computed
    path: tenantId
  - name: location_placement_id
    description: The set of regions that it sees.
    type: string
    presence: computed
    path: subscriptionPolicies.locationPlacementId
  - name: quota_id
    description: Its offer.
    type: string
    presence: computed
    path: subscriptionPolicies.quotaId
  - name: spending_limit
    description: Whether spending is capped.
    type: string
    presence: computed
    path: subscriptionPolicies.spendingLimit
  - name: tags
    description: Tags.
    type: map(string)
    presence: computed
    path: tags
