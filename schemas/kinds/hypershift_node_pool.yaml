description: A hosted cluster's machines on Azure, which Cluster API manages. It has exactly one of `replicas` and `auto_scaling`.
api_version: hypershift.openshift.io/v1beta1
kind: NodePool
namespaced: true
base:
  spec: {platform: {type: Azure}}

fields:
  - {name: name, description: The pool's name., type: string, presence: required, path: metadata.name}
  - {name: namespace, description: The namespace of its HostedCluster., type: string, default: clusters, path: metadata.namespace}
  - include: metadata
  - {name: cluster_name, description: The name of its HostedCluster., type: string, presence: required, path: spec.clusterName}
  - {name: release_image, description: The OpenShift release of its nodes. A change rolls them., type: string, presence: required, path: spec.release.image}
  - {name: replicas, description: The number of nodes., type: integer, min: 0, path: spec.replicas}
  - name: auto_scaling
    description: Bounds on the number of nodes.
    type: block
    path: spec.autoScaling
    fields:
      - {name: min, description: The fewest., type: integer, presence: required, min: 0, path: min}
      - {name: max, description: The most., type: integer, presence: required, min: 1, path: max}
  - {name: arch, description: The machines' architecture., type: string, default: amd64, one_of: [amd64, arm64], path: spec.arch}
  - {name: upgrade_type, description: How a new release reaches the nodes., type: string, default: Replace, one_of: [Replace, InPlace], path: spec.management.upgradeType}
  - {name: auto_repair, description: Replaces unhealthy nodes., type: bool, path: spec.management.autoRepair}
  - {name: vm_size, description: The machines' size. A change rolls them., type: string, presence: required, path: spec.platform.azure.vmSize}
  - {name: subnet_id, description: The Azure ID of their subnet., type: string, presence: required, path: spec.platform.azure.subnetID}
  - {name: availability_zone, description: Their zone., type: string, path: spec.platform.azure.availabilityZone}
  - {name: os_disk_size_gib, description: The system disk's size., type: integer, default: 120, path: spec.platform.azure.osDisk.sizeGiB}
  - {name: os_disk_type, description: Its kind of storage., type: string, default: Premium_LRS, path: spec.platform.azure.osDisk.diskStorageAccountType}
  - {name: image_type, description: Where their image comes from., type: string, default: AzureMarketplace, one_of: [AzureMarketplace, ImageID], path: spec.platform.azure.image.type}
  - {name: image_id, description: "The image's Azure ID, for the type `ImageID`.", type: string, path: spec.platform.azure.image.imageID}
  - name: encryption_at_host
    description: HyperShift's default is `Enabled`, which needs the subscription's feature `EncryptionAtHost`.
    type: string
    one_of: [Enabled, Disabled]
    path: spec.platform.azure.encryptionAtHost
  - name: diagnostics_storage_account_type
    description: Where boot diagnostics go.
    type: string
    one_of: [Managed, Disabled]
    path: spec.platform.azure.diagnostics.storageAccountType
  - {name: node_labels, description: Labels of its nodes., type: map(string), path: spec.nodeLabels}
  - name: taint
    description: Taints of its nodes.
    type: blocks
    path: spec.taints
    fields: [{include: taint}]
