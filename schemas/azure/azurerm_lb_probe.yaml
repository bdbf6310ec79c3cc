description: A load balancer's health probe.
id: "{loadbalancer_id}/probes/{name}"
api_version: "2025-01-01"
timeout_minutes: 30
lock: parent

fields:
  - include: load_balancer_part
  - name: port
    description: The port to probe.
    type: integer
    presence: required
    path: properties.port
    min: 1
    max: 65535
  - name: protocol
    description: How to probe it.
    type: string
    path: properties.protocol
    default: Tcp
    one_of: [Tcp, Http, Https]
    compare: ignore_case
  - name: request_path
    description: The path, for HTTP and HTTPS.
    type: string
    path: properties.requestPath
  - name: interval_in_seconds
    description: How often.
    type: integer
    path: properties.intervalInSeconds
    default: 15
    min: 5
  - name: number_of_probes
    description: Failures that take a machine out.
    type: integer
    path: properties.numberOfProbes
    default: 2
  - name: probe_threshold
    description: Like results in a row that change a machine's health.
    type: integer
    path: properties.probeThreshold
    default: 1
    min: 1
    max: 100
