# A stand-in for the output of `hypershift install render`, for rehearsals only: its image does not exist.
# The CRDs type the fields that this example sets, and keep all others unchecked.
apiVersion: v1
kind: Namespace
metadata:
  name: hypershift
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: hypershift-operator
value: 100003000
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: operator
  namespace: hypershift
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hypershift-operator
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: ["*"]
    verbs: ["*"]
  - apiGroups: [""]
    resources: [events, namespaces, secrets]
    verbs: ["*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hypershift-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hypershift-operator }
subjects:
  - { kind: ServiceAccount, name: operator, namespace: hypershift }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  namespace: hypershift
spec:
  replicas: 1
  selector:
    matchLabels: { name: operator }
  template:
    metadata:
      labels: { name: operator, app: operator }
    spec:
      serviceAccountName: operator
      priorityClassName: hypershift-operator
      containers:
        - name: operator
          # The sandbox recognises the operator by the last part of this name.
          image: stand-in.invalid/hypershift/hypershift-operator:latest
          env:
            # AutoNode on Azure needs both.
            - { name: HYPERSHIFT_FEATURESET, value: TechPreviewNoUpgrade }
            - { name: ENABLE_STANDALONE_KARPENTER_OPERATOR, value: "1" }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hostedclusters.hypershift.openshift.io
spec:
  group: hypershift.openshift.io
  scope: Namespaced
  names: { kind: HostedCluster, plural: hostedclusters, singular: hostedcluster, shortNames: [hc] }
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Kubeconfig, type: string, jsonPath: .status.kubeconfig.name }
        - { name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status' }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: &open { type: object, x-kubernetes-preserve-unknown-fields: true }
            spec:
              <<: *open
              required: [release, platform, pullSecret, services]
              x-kubernetes-validations:
                - rule: "!has(self.serviceAccountSigningKey) || has(self.issuerURL)"
                  message: a signing key needs an issuerURL
              properties:
                release: { type: object, required: [image], properties: { image: { type: string } } }
                infraID: &fixed
                  type: string
                  maxLength: 512
                  x-kubernetes-validations: &immutable [{ rule: self == oldSelf, message: cannot be changed }]
                clusterID: *fixed
                issuerURL: *fixed
                fips: { type: boolean, x-kubernetes-validations: *immutable }
                controllerAvailabilityPolicy: { <<: *fixed, enum: [HighlyAvailable, SingleReplica] }
                pullSecret: &secret { type: object, required: [name], properties: { name: { type: string } } }
                sshKey: *secret
                serviceAccountSigningKey: *secret
                secretEncryption:
                  <<: *open
                  required: [type]
                  properties:
                    type: { type: string, enum: [aescbc, kms] }
                    aescbc: { type: object, required: [activeKey], properties: { activeKey: *secret, backupKey: *secret } }
                dns:
                  type: object
                  required: [baseDomain]
                  properties: { baseDomain: *fixed, baseDomainPrefix: *fixed, publicZoneID: *fixed, privateZoneID: *fixed }
                etcd:
                  <<: *open
                  required: [managementType]
                  properties:
                    managementType: { <<: *fixed, enum: [Managed, Unmanaged] }
                    managed:
                      <<: *open
                      properties:
                        storage:
                          <<: *open
                          properties:
                            type: { type: string, enum: [PersistentVolume] }
                            persistentVolume: { type: object, properties: { size: *fixed, storageClassName: *fixed } }
                networking:
                  <<: *open
                  properties:
                    networkType: { type: string, enum: [OVNKubernetes, OpenShiftSDN, Calico, Other] }
                    clusterNetwork: &ranges
                      type: array
                      maxItems: 2
                      x-kubernetes-validations: *immutable
                      items:
                        type: object
                        required: [cidr]
                        properties: { cidr: { type: string, maxLength: 43 }, hostPrefix: { type: integer } }
                    serviceNetwork: *ranges
                    machineNetwork: *ranges
                services:
                  type: array
                  minItems: 4
                  maxItems: 6
                  x-kubernetes-validations: *immutable
                  items:
                    type: object
                    required: [service, servicePublishingStrategy]
                    properties:
                      service: { type: string, enum: [APIServer, Ignition, Konnectivity, OAuthServer, OIDC, OVNSbDb] }
                      servicePublishingStrategy:
                        <<: *open
                        required: [type]
                        properties:
                          type: { type: string, enum: [LoadBalancer, NodePort, Route, None, S3] }
                platform:
                  type: object
                  required: [type, azure]
                  properties:
                    type: { <<: *fixed, enum: [Azure] }
                    azure:
                      <<: *open
                      required: [subscriptionID, tenantID, location, resourceGroup, vnetID, subnetID, securityGroupID, azureAuthenticationConfig]
                      properties:
                        subscriptionID: *fixed
                        tenantID: { type: string }
                        location: *fixed
                        resourceGroup: *fixed
                        vnetID: *fixed
                        subnetID: *fixed
                        securityGroupID: *fixed
                        topology:
                          type: string
                          enum: [Public, PublicAndPrivate, Private]
                          x-kubernetes-validations:
                            - rule: (self == 'Public') == (oldSelf == 'Public')
                              message: cannot change to or from Public
                        azureAuthenticationConfig:
                          <<: *open
                          required: [azureAuthenticationConfigType]
                          properties:
                            azureAuthenticationConfigType: { type: string, enum: [ManagedIdentities, WorkloadIdentities] }
                            workloadIdentities:
                              type: object
                              required: [cloudProvider, disk, file, imageRegistry, ingress, network, nodePoolManagement]
                              properties:
                                cloudProvider: &identity
                                  type: object
                                  required: [clientID]
                                  properties:
                                    clientID: { type: string, format: uuid }
                                controlPlaneOperator: *identity
                                disk: *identity
                                file: *identity
                                imageRegistry: *identity
                                ingress: *identity
                                network: *identity
                                nodePoolManagement: *identity
                autoNode:
                  type: object
                  required: [provisionerConfig]
                  properties:
                    provisionerConfig:
                      type: object
                      required: [name, karpenter]
                      properties:
                        name: { type: string, enum: [Karpenter] }
                        karpenter:
                          type: object
                          required: [platform, azure]
                          properties:
                            platform: { type: string, enum: [Azure] }
                            azure: *identity
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepools.hypershift.openshift.io
spec:
  group: hypershift.openshift.io
  scope: Namespaced
  names: { kind: NodePool, plural: nodepools, singular: nodepool, shortNames: [np] }
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Cluster, type: string, jsonPath: .spec.clusterName }
        - { name: Desired, type: integer, jsonPath: .spec.replicas }
        - { name: Current, type: integer, jsonPath: .status.replicas }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: &open { type: object, x-kubernetes-preserve-unknown-fields: true }
            spec:
              <<: *open
              required: [clusterName, release, management, platform]
              x-kubernetes-validations:
                - rule: "!(has(self.replicas) && has(self.autoScaling))"
                  message: set replicas or autoScaling, not both
              properties:
                clusterName: &fixed
                  type: string
                  maxLength: 512
                  x-kubernetes-validations: [{ rule: self == oldSelf, message: cannot be changed }]
                release: { type: object, required: [image], properties: { image: { type: string } } }
                arch: { <<: *fixed, enum: [amd64, arm64], default: amd64 }
                replicas: &count { type: integer, minimum: 0 }
                autoScaling: { type: object, required: [min, max], properties: { min: *count, max: *count } }
                management:
                  <<: *open
                  required: [upgradeType]
                  properties:
                    upgradeType: { <<: *fixed, enum: [Replace, InPlace] }
                platform:
                  type: object
                  required: [type, azure]
                  properties:
                    type: { <<: *fixed, enum: [Azure] }
                    azure:
                      <<: *open
                      required: [vmSize, subnetID, image, osDisk]
                      properties:
                        vmSize: { type: string }
                        subnetID: *fixed
                        image:
                          <<: *open
                          required: [type]
                          properties:
                            type: { type: string, enum: [AzureMarketplace, ImageID] }
                        osDisk:
                          <<: *open
                          properties:
                            sizeGiB: { type: integer, minimum: 16 }
                            diskStorageAccountType: { type: string, enum: [Premium_LRS, PremiumV2_LRS, Standard_LRS, StandardSSD_LRS] }
                        diagnostics:
                          <<: *open
                          properties:
                            storageAccountType: { type: string, enum: [Managed, UserManaged, Disabled] }
