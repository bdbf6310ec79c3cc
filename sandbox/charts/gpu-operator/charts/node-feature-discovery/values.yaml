master:
  tolerations: []
worker:
  tolerations: []
  nodeSelector: {}
