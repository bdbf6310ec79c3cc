description: Sends a backend pool's outbound traffic through a load balancer's frontends.
id: "{loadbalancer_id}/outboundRules/{name}"
api_version: "2025-01-01"
timeout_minutes: 30
lock: parent
lookup: [name, loadbalancer_id]

fields:
  - include: load_balancer_part
  - name: backend_address_pool_id
    description: The `id` of the pool.
    type: string
    presence: required
    path: properties.backendAddressPool.id
    compare: ignore_case
  - name: protocol
    description: Which traffic.
    type: string
    presence: required
    path: properties.protocol
    one_of: [All, Tcp, Udp]
    compare: ignore_case
  - name: frontend_ip_configuration
    description: A frontend to send it from.
    type: blocks
    path: properties.frontendIPConfigurations
    key: name
    fields:
      - name: name
        description: Its name.
        type: string
        presence: required
        path: name
        compare: ignore_case
      - name: id
        description: Its ID.
        type: string
        presence: computed
        path: id
        compare: ignore_case
  - name: allocated_outbound_ports
    description: SNAT ports for each machine.
    type: integer
    path: properties.allocatedOutboundPorts
    default: 1024
    min: 0
    max: 64000
  - name: idle_timeout_in_minutes
    description: How long an idle flow lasts.
    type: integer
    path: properties.idleTimeoutInMinutes
    default: 4
    min: 4
    max: 120
  - name: tcp_reset_enabled
    description: Whether both ends are told when it ends.
    type: bool
    path: properties.enableTcpReset
    default: false
    formerly: enable_tcp_reset
