# What identifies a resource in a group.
- name: name
  description: Its name.
  type: string
  presence: required
  change: replace
  compare: ignore_case
- name: resource_group_name
  description: The resource group that holds it.
  type: string
  presence: required
  change: replace
  compare: ignore_case
