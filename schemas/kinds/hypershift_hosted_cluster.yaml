description: An OpenShift cluster on Azure whose control plane runs in the management cluster. Apply waits for its API and for AutoNode.
api_version: hypershift.openshift.io/v1beta1
kind: HostedCluster
namespaced: true
base:
  spec:
    platform: {type: Azure, azure: {azureAuthenticationConfig: {azureAuthenticationConfigType: WorkloadIdentities}}}
    etcd: {managementType: Managed, managed: {storage: {type: PersistentVolume}}}
    secretEncryption: {type: aescbc}

fields:
  - {name: name, description: The cluster's name., type: string, presence: required, path: metadata.name}
  - {name: namespace, description: The namespace that holds it and its Secrets., type: string, default: clusters, path: metadata.namespace}
  - include: metadata
  - {name: release_image, description: The OpenShift release. A change upgrades the control plane., type: string, presence: required, path: spec.release.image}
  - {name: channel, description: The channel that updates are offered from., type: string, path: spec.channel}
  - {name: infra_id, description: The name by which its Azure resources are known., type: string, presence: required, path: spec.infraID}
  - {name: issuer_url, description: The OIDC issuer that its identities trust., type: string, presence: required, path: spec.issuerURL}
  - {name: pull_secret, description: "The Secret whose `.dockerconfigjson` opens the release.", type: string, presence: required, path: spec.pullSecret.name}
  - {name: ssh_key_secret, description: "The Secret whose `id_rsa.pub` the nodes accept.", type: string, path: spec.sshKey.name}
  - name: signing_key_secret
    description: The Secret whose `key` signs ServiceAccount tokens for the issuer.
    type: string
    presence: required
    path: spec.serviceAccountSigningKey.name
  - name: etcd_encryption_key_secret
    description: The Secret whose `key`, of 32 bytes, encrypts Secrets in etcd.
    type: string
    presence: required
    path: spec.secretEncryption.aescbc.activeKey.name
  - {name: etcd_volume_size, description: The size of etcd's volume., type: string, default: 8Gi, path: spec.etcd.managed.storage.persistentVolume.size}
  - {name: etcd_storage_class, description: The StorageClass of that volume., type: string, path: spec.etcd.managed.storage.persistentVolume.storageClassName}
  - name: controller_availability_policy
    description: How many replicas the control plane has.
    type: string
    default: SingleReplica
    one_of: [SingleReplica, HighlyAvailable]
    path: spec.controllerAvailabilityPolicy
  - {name: fips, description: Runs the nodes in FIPS mode., type: bool, path: spec.fips}
  - {name: base_domain, description: The DNS domain that the cluster's names are under., type: string, presence: required, path: spec.dns.baseDomain}
  - {name: public_zone_id, description: The Azure ID of that domain's public zone., type: string, path: spec.dns.publicZoneID}
  - {name: private_zone_id, description: The Azure ID of the cluster's private zone., type: string, path: spec.dns.privateZoneID}
  - {name: network_type, description: The network plugin., type: string, default: OVNKubernetes, path: spec.networking.networkType}
  - {name: cluster_networks, description: The pods' address ranges., type: list(string), default: [10.132.0.0/14], sent_as: {objects: cidr}, path: spec.networking.clusterNetwork}
  - {name: service_networks, description: The Services' address ranges., type: list(string), default: [172.31.0.0/16], sent_as: {objects: cidr}, path: spec.networking.serviceNetwork}
  - {name: machine_networks, description: The nodes' address ranges., type: list(string), sent_as: {objects: cidr}, path: spec.networking.machineNetwork}
  - name: services
    description: How the control plane is published, spelt as in the manifest.
    type: any
    path: spec.services
    default:
      - {service: APIServer, servicePublishingStrategy: {type: LoadBalancer}}
      - {service: Ignition, servicePublishingStrategy: {type: Route}}
      - {service: Konnectivity, servicePublishingStrategy: {type: Route}}
      - {service: OAuthServer, servicePublishingStrategy: {type: Route}}
  - {name: configuration, description: "OpenShift's own settings, spelt as in the manifest.", type: any, path: spec.configuration}
  - {name: subscription_id, description: The subscription of its machines., type: string, presence: required, path: spec.platform.azure.subscriptionID}
  - {name: tenant_id, description: The tenant of its identities., type: string, presence: required, path: spec.platform.azure.tenantID}
  - {name: location, description: The region of its machines., type: string, presence: required, path: spec.platform.azure.location}
  - {name: resource_group_name, description: The resource group of its machines., type: string, presence: required, path: spec.platform.azure.resourceGroup}
  - {name: vnet_id, description: The Azure ID of its network., type: string, presence: required, path: spec.platform.azure.vnetID}
  - {name: subnet_id, description: The Azure ID of its subnet., type: string, presence: required, path: spec.platform.azure.subnetID}
  - {name: security_group_id, description: The Azure ID of that subnet's security group., type: string, presence: required, path: spec.platform.azure.securityGroupID}
  - name: topology
    description: From where its API can be reached.
    type: string
    default: Public
    one_of: [Public, PublicAndPrivate, Private]
    path: spec.platform.azure.topology
  - {name: private, description: "Private Link settings, spelt as in the manifest.", type: any, path: spec.platform.azure.private}
  - name: workload_identities
    description: The client ID with which each part of OpenShift signs in to Azure.
    type: block
    presence: required
    path: spec.platform.azure.azureAuthenticationConfig.workloadIdentities
    fields:
      - {name: cloud_provider, description: Manages load balancers and nodes., type: string, presence: required, path: cloudProvider.clientID}
      - {name: control_plane_operator, description: Manages Private Link. A public cluster can do without., type: string, path: controlPlaneOperator.clientID}
      - {name: disk, description: Manages disks., type: string, presence: required, path: disk.clientID}
      - {name: file, description: Manages file shares., type: string, presence: required, path: file.clientID}
      - {name: image_registry, description: Manages the registry's storage., type: string, presence: required, path: imageRegistry.clientID}
      - {name: ingress, description: Manages DNS records., type: string, presence: required, path: ingress.clientID}
      - {name: network, description: Manages egress addresses., type: string, presence: required, path: network.clientID}
      - {name: node_pool_management, description: Manages the machines of NodePools., type: string, presence: required, path: nodePoolManagement.clientID}
  - name: auto_node
    description: Runs Karpenter for the cluster.
    type: block
    path: spec.autoNode.provisionerConfig
    base: {name: Karpenter, karpenter: {platform: Azure}}
    fields:
      - {name: client_id, description: The client ID with which Karpenter signs in to Azure., type: string, presence: required, path: karpenter.azure.clientID}
  - name: kubeconfig_secret
    description: The Secret beside it whose `kubeconfig` reaches the new cluster.
    type: string
    presence: computed
    path: status.kubeconfig.name
