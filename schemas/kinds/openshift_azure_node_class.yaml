description: How AutoNode builds machines in a hosted cluster. The platform makes an AKSNodeClass of the same name from it.
api_version: karpenter.hypershift.openshift.io/v1alpha1
kind: OpenShiftAzureNodeClass
namespaced: false

fields:
  - {name: name, description: "The name by which NodePools choose it. `default` belongs to the platform.", type: string, presence: required, path: metadata.name}
  - include: metadata
  - {name: os_disk_size_gib, description: The system disk's size. The platform's default is 120., type: integer, path: spec.osDiskSizeGiB}
  - {name: vnet_subnet_id, description: A subnet of the cluster's network., type: string, path: spec.vnetSubnetID}
  - {name: tags, description: Azure tags of the machines., type: map(string), path: spec.tags}
  - name: host_encryption
    description: Encrypts temporary disks and caches. It needs the subscription's feature `EncryptionAtHost`.
    type: string
    one_of: [Enabled, Disabled]
    path: spec.security.encryption.hostEncryption
  - {name: version, description: The OpenShift version of the nodes. They follow the control plane if it is left out., type: string, path: spec.version}
  - {name: kubelet, description: "The kubelet's settings, spelt as in the manifest.", type: any, path: spec.kubelet}
