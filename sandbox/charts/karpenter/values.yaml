replicas: 2
serviceAccount:
  create: true
  # The release's name if empty. It is part of the federated credential's subject.
  name: ""
  annotations: {}
podLabels: {}
podAnnotations: {}
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
logLevel: info
controller:
  image:
    # Nothing is pulled. The sandbox recognises the controller by the last part of this name.
    repository: stand-in.invalid/aks/karpenter/controller
    tag: ""
  env: []
  envFrom: []
  resources: {}
settings:
  clusterName: ""
  clusterEndpoint: ""
  featureGates:
    staticCapacity: false
