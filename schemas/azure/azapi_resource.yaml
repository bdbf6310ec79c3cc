description: A resource of any type.
id: "{parent_id}/…/{name}?api-version=VERSION"
api_version: ""
timeout_minutes: 30

fields:
  - name: name
    description: Its name.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - name: parent_id
    description: "The ID of what holds it: a resource, a resource group, a subscription or `/`. A resource group needs none."
    type: string
    presence: optional_computed
    change: replace
    compare: ignore_case
  - include: azapi
  - include: azapi_body
  - name: location
    description: The region.
    type: string
    presence: optional_computed
    path: location
    change: replace
    compare: location
  - name: tags
    description: Tags.
    type: map(string)
    presence: optional_computed
    path: tags
    reset: {}
  - include: identity
  - name: ignore_null_property
    description: Whether a null in `body` leaves the property to Azure.
    type: bool
    default: false
  - name: replace_triggers_external_values
    description: A change of this from one value to another replaces the resource.
    type: any
  - name: replace_triggers_refs
    description: JMESPath queries on `body`. A change in the result of one replaces the resource.
    type: list(string)
  - name: schema_validation_enabled
    description: "Only `false`: Azure checks `body`, and Hullform does not."
    type: bool
