description: The resources that match a search. Give a name, a type or a resource group.
id: /subscriptions/{subscription_id}/resources
api_version: "2023-07-01"

fields:
  - name: name
    description: Only those of this name.
    type: string
  - name: type
    description: Only those of this type, such as `Microsoft.Network/virtualNetworks`.
    type: string
  - name: resource_group_name
    description: Only those in this group.
    type: string
  - name: required_tags
    description: Only those that have all these tags.
    type: map(string)
  - name: resources
    description: What was found, in the order of their IDs.
    type: blocks
    presence: computed
    path: value
    fields:
      - name: id
        description: Its ID.
        type: string
        presence: computed
        path: id
      - name: name
        description: Its name.
        type: string
        presence: computed
        path: name
      - name: type
        description: Its type.
        type: string
        presence: computed
        path: type
      - name: resource_group_name
        description: Its group.
        type: string
        presence: computed
        path: resourceGroup
      - name: location
        description: Its region.
        type: string
        presence: computed
        path: location
      - name: tags
        description: Its tags.
        type: map(string)
        presence: computed
        path: tags
