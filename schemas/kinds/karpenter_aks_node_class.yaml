description: How Karpenter builds the machines of the NodePools that name it. Any change but to `tags` replaces their nodes.
api_version: karpenter.azure.com/v1beta1
kind: AKSNodeClass
namespaced: false

fields:
  - {name: name, description: The name by which NodePools choose it., type: string, presence: required, path: metadata.name}
  - include: metadata
  - {name: image_family, description: "`Ubuntu`, `Ubuntu2204`, `Ubuntu2404` or `AzureLinux`.", type: string, default: Ubuntu, path: spec.imageFamily}
  - {name: os_disk_size_gb, description: The system disk's size. Karpenter's default is 128., type: integer, path: spec.osDiskSizeGB}
  - {name: max_pods, description: The most pods on a node., type: integer, path: spec.maxPods}
  - {name: vnet_subnet_id, description: A subnet of the cluster's own network., type: string, path: spec.vnetSubnetID}
  - {name: gpu_mode, description: "`Driver`, the default, installs the GPU driver. `None` leaves that to the GPU Operator.", type: string, path: spec.gpu.mode}
  - {name: fips_mode, description: Whether the image is FIPS-compliant., type: string, one_of: [FIPS, Disabled], path: spec.fipsMode}
  - {name: encryption_at_host, description: Encrypts temporary disks and caches., type: bool, path: spec.security.encryptionAtHost}
  - {name: artifact_streaming, description: Starts containers before their images are whole., type: bool, path: spec.artifactStreaming.enabled}
  - {name: tags, description: Azure tags of the machines., type: map(string), path: spec.tags}
  - {name: kubelet, description: "The kubelet's settings, spelt as in the manifest.", type: any, path: spec.kubelet}
  - {name: linux_os_config, description: "Kernel and swap settings, spelt as in the manifest.", type: any, path: spec.linuxOSConfig}
  - {name: local_dns, description: "The node's DNS cache, spelt as in the manifest.", type: any, path: spec.localDNS}
