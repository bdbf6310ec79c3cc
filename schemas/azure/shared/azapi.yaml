# What every azapi type has.
- name: type
  description: The type and API version, such as `Microsoft.Network/natGateways@2025-01-01`.
  type: string
  presence: required
  compare: ignore_case
  pattern: '[^/@]+(/[^/@]+)+@[^/@]+'
- name: response_export_values
  description: "What `output` holds: a list of dotted paths, or `[\"*\"]`, or a map from names to JMESPath queries."
  type: any
- name: output
  description: Part of Azure's document. By default, all that `body` does not set, as of the last write.
  type: any
  presence: computed
