clusterName: kaito
cloudProviderName: azure
# Empty, ubuntu or azurelinux.
defaultNodeImageFamily: ""
# azure-gpu-provisioner, karpenter or byo.
nodeProvisioner: azure-gpu-provisioner
karpenterProviders:
  azure:
    nodeClasses:
      - {name: image-family-ubuntu, default: true, spec: {imageFamily: Ubuntu2204, osDiskSizeGB: 300}}
      - {name: image-family-azure-linux, spec: {imageFamily: AzureLinux, osDiskSizeGB: 300}}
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
