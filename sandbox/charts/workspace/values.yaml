clusterName: kaito
cloudProviderName: azure
# Empty, ubuntu or azurelinux.
defaultNodeImageFamily: ""
# azure-gpu-provisioner or byo.
nodeProvisioner: azure-gpu-provisioner
replicaCount: 1
image:
  # Nothing is pulled. The sandbox recognises the controller by the last part of this name.
  repository: stand-in.invalid/aks/kaito/workspace
  tag: ""
webhook:
  port: 9443
nvidiaDevicePlugin:
  enabled: true
podAnnotations: {}
resources:
  requests: {cpu: 10m, memory: 64Mi}
nodeSelector: {}
tolerations: []
