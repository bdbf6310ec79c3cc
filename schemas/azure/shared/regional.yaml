# What a resource in a region has.
- name: location
  description: The region.
  type: string
  presence: required
  path: location
  change: replace
  compare: location
- name: tags
  description: Tags.
  type: map(string)
  path: tags
