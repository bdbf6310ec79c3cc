# What the azapi types that write have.
- name: body
  description: The document, as an object. Only what it sets is compared.
  type: any
- name: ignore_casing
  description: Whether a string that Azure returns in another case counts as unchanged. An ID always does.
  type: bool
  default: true
- name: ignore_missing_property
  description: Whether a property that Azure does not return, such as a secret, counts as unchanged.
  type: bool
  default: true
- name: locks
  description: IDs of resources that must not be written at the same time.
  type: list(string)
