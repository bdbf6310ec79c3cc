description: Registers a namespace and its preview features. Destroying it leaves them registered.
id: /subscriptions/{subscription_id}/providers/{name}
api_version: "2022-09-01"
timeout_minutes: 120
lock: id

fields:
  - name: name
    description: The namespace, such as `Microsoft.ContainerService`.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - name: feature
    description: A preview feature. Removing the block leaves the feature as it is.
    type: blocks
    path: features
    key: name
    fields:
      - name: name
        description: Its name.
        type: string
        presence: required
        path: name
        compare: ignore_case
      - name: registered
        description: Whether it is on.
        type: bool
        presence: required
        path: registered
