# One of a registry token's two passwords.
- name: expiry
  description: When it stops working, as an RFC 3339 time. A change makes a new password.
  type: string
  path: expiry
  compare: instant
- name: value
  description: The password. Azure shows it only once, so an import has none.
  type: string
  presence: computed
  sensitive: true
  follows: [expiry]
