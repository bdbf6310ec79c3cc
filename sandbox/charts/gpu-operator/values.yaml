nfd:
  enabled: true

operator:
  tolerations: &control-plane
    - {key: node-role.kubernetes.io/master, operator: Equal, value: "", effect: NoSchedule}
    - {key: node-role.kubernetes.io/control-plane, operator: Equal, value: "", effect: NoSchedule}

daemonsets:
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

cdi:
  enabled: false
  default: false
driver:
  enabled: true
toolkit:
  enabled: true
devicePlugin:
  enabled: true

node-feature-discovery:
  master:
    tolerations: *control-plane
  worker:
    tolerations:
      - {key: node-role.kubernetes.io/master, operator: Equal, value: "", effect: NoSchedule}
      - {key: node-role.kubernetes.io/control-plane, operator: Equal, value: "", effect: NoSchedule}
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
