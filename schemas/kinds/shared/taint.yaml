- {name: key, description: The taint's key., type: string, presence: required, path: key}
- {name: value, description: Its value., type: string, path: value}
- name: effect
  description: What it does to pods that do not tolerate it.
  type: string
  presence: required
  one_of: [NoSchedule, PreferNoSchedule, NoExecute]
  path: effect
