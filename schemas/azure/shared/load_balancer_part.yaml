# What identifies a part of a load balancer.
- name: name
  description: Its name.
  type: string
  presence: required
  change: replace
  compare: ignore_case
- name: loadbalancer_id
  description: The `id` of the load balancer.
  type: string
  presence: required
  change: replace
  compare: ignore_case
  pattern: '(?i)/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.Network/loadBalancers/[^/]+'
