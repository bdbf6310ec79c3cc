replicas: 1
controller:
  image:
    # Nothing is pulled. The sandbox recognises the controller by the last part of this name.
    repository: stand-in.invalid/aks/kaito/gpu-provisioner
    tag: ""
  # Must set ARM_SUBSCRIPTION_ID, ARM_RESOURCE_GROUP, AZURE_CLUSTER_NAME and LOCATION.
  env: []
  resources:
    requests: {cpu: 200m}
workloadIdentity:
  clientId: ""
  tenantId: ""
settings:
  azure:
    # Accepted and unused, as in the published chart.
    clusterName: ""
podAnnotations: {}
nodeSelector: {}
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
