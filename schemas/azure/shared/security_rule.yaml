# A security rule, whether it is a resource or a block of its group.
- name: priority
  description: Lower numbers are tried first.
  type: integer
  presence: required
  path: properties.priority
  min: 100
  max: 4096
- name: direction
  description: Which traffic it is for.
  type: string
  presence: required
  path: properties.direction
  one_of: [Inbound, Outbound]
  compare: ignore_case
- name: access
  description: What happens to that traffic.
  type: string
  presence: required
  path: properties.access
  one_of: [Allow, Deny]
  compare: ignore_case
- name: protocol
  description: The protocol.
  type: string
  presence: required
  path: properties.protocol
  one_of: [Tcp, Udp, Icmp, Esp, Ah, '*']
  compare: ignore_case
- name: description
  description: What it is for.
  type: string
  path: properties.description
- name: source_port_range
  description: A port, a range or `*`.
  type: string
  path: properties.sourcePortRange
  conflicts: [source_port_ranges]
- name: source_port_ranges
  description: Several ports or ranges.
  type: set(string)
  path: properties.sourcePortRanges
- name: source_address_prefix
  description: An address range, a service tag or `*`.
  type: string
  path: properties.sourceAddressPrefix
  compare: ignore_case
  conflicts: [source_address_prefixes]
- name: source_address_prefixes
  description: Several address ranges.
  type: set(string)
  path: properties.sourceAddressPrefixes
- name: source_application_security_group_ids
  description: Application security groups, in place of addresses.
  type: set(string)
  path: properties.sourceApplicationSecurityGroups
  compare: ignore_case
  sent_as: { objects: id }
- name: destination_port_range
  description: A port, a range or `*`.
  type: string
  path: properties.destinationPortRange
  conflicts: [destination_port_ranges]
- name: destination_port_ranges
  description: Several ports or ranges.
  type: set(string)
  path: properties.destinationPortRanges
- name: destination_address_prefix
  description: An address range, a service tag or `*`.
  type: string
  path: properties.destinationAddressPrefix
  compare: ignore_case
  conflicts: [destination_address_prefixes]
- name: destination_address_prefixes
  description: Several address ranges.
  type: set(string)
  path: properties.destinationAddressPrefixes
- name: destination_application_security_group_ids
  description: Application security groups, in place of addresses.
  type: set(string)
  path: properties.destinationApplicationSecurityGroups
  compare: ignore_case
  sent_as: { objects: id }
