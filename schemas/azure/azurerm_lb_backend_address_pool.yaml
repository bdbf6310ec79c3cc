description: The machines behind a load balancer. Its members are left alone.
id: "{loadbalancer_id}/backendAddressPools/{name}"
api_version: "2025-01-01"
timeout_minutes: 30
lock: parent
lookup: [name, loadbalancer_id]
base: { properties: {} }

fields:
  - include: load_balancer_part
  - name: virtual_network_id
    description: The network of members that join by address.
    type: string
    path: properties.virtualNetwork.id
    compare: ignore_case
    sticky: true
  - name: synchronous_mode
    description: Whether those members are kept up to date.
    type: string
    path: properties.syncMode
    change: replace
    sticky: true
    one_of: [Automatic, Manual]
    compare: ignore_case

lookup_fields:
  - name: backend_ip_configurations
    description: Its members.
    type: blocks
    presence: computed
    path: properties.backendIPConfigurations
    fields:
      - name: id
        description: The ID of a member's IP configuration.
        type: string
        presence: computed
        path: id
  - name: load_balancing_rules
    description: The rules that send traffic to it.
    type: list(string)
    presence: computed
    path: properties.loadBalancingRules
    sent_as: { objects: id }
  - name: inbound_nat_rules
    description: The NAT rules that do.
    type: list(string)
    presence: computed
    path: properties.inboundNatRules
    sent_as: { objects: id }
  - name: outbound_rules
    description: The rules for its outbound traffic.
    type: list(string)
    presence: computed
    path: properties.outboundRules
    sent_as: { objects: id }
