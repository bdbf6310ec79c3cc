# What the azapi types that write have.
- name: body
  description: The document, as an object. Only what it sets is compared.
  type: any
- name: ignore_casing
  description: Whether strings compare without case. IDs always do.
  type: bool
  default: false
- name: ignore_missing_property
  description: Whether a property that Azure does not return, such as a secret, counts as unchanged.
  type: bool
  default: true
- name: locks
  description: IDs of resources that must not be written at the same time.
  type: list(string)
