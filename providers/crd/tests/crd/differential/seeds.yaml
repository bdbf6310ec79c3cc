# Objects to start from, for the kinds and versions that have no published example.
apiVersion: example.com/v1
kind: Gadget
metadata: {name: formats}
spec:
  formats: {byte: YWJj, cidr: 10.0.0.0/8, date: "2024-01-01", time: "2024-01-01T00:00:00Z", duration: 1h, color: "#fff", host: example.com, ipv4: 10.0.0.1, ipv6: "::1", mac: "00:00:00:00:00:01", uri: /a, uuid: 3f2b8c1e-5d4a-4b6c-9e7f-0a1b2c3d4e5f, small: 1}
---
apiVersion: example.com/v1
kind: Gadget
metadata: {name: keywords}
spec:
  digits: abc
  short: a
  ratio: 1
  even: 2
  port: http
  gaps: [a]
  filled: [2]
  few: {a: 1}
  closed: {}
  anything: {a: [1]}
  open: {extra: 1, inner: {count: 1}}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner, labels: {a: b}}, data: {a: b}}
  source: {file: a, size: 1}
  word: abc
---
apiVersion: example.com/v1
kind: Gadget
metadata: {name: Not_A_Name}
---
apiVersion: example.com/v1
kind: Gizmo
metadata: {name: rules}
spec:
  namespace: a
  max-age: 1h
  zone: a
  limits: {low: 1, high: 10}
  serial: 2
  share: 10%
  memory: 1Mi
  endpoint: 10.0.0.1
  number: "1"
  tags: [a, b]
  steps: [1, 3]
  ports: [{number: 80, name: abc}, {number: 53, protocol: UDP}]
  selector: {a: b}
---
apiVersion: nvidia.com/v1
kind: ClusterPolicy
metadata: {name: policy}
spec:
  operator: {runtimeClass: nvidia}
  daemonsets: {updateStrategy: RollingUpdate, tolerations: [{key: sku, operator: Exists}]}
  driver: {enabled: false, image: driver, upgradePolicy: {autoUpgrade: true, maxUnavailable: 25%}}
  toolkit: {enabled: true, env: [{name: A, value: b}], resources: {limits: {cpu: 1, memory: 1Gi}}}
  devicePlugin: {}
  dcgm: {}
  dcgmExporter: {}
  gfd: {}
  nodeStatusExporter: {}
  mig: {strategy: single}
---
apiVersion: nvidia.com/v1alpha1
kind: NVIDIADriver
metadata: {name: driver}
spec: {driverType: gpu, image: driver, usePrecompiled: false, version: "580", nodeSelector: {pool: gpu}}
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata: {name: feature}
spec: {labels: {gpu: "true"}, features: {attributes: {pci: {elements: {vendor: 10de}}}}}
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeatureGroup
metadata: {name: group}
spec:
  featureGroupRules: [{name: gpus, matchFeatures: [{feature: pci.device}]}]
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeatureRule
metadata: {name: rule}
spec:
  rules:
  - name: gpus
    labels: {gpu: "true"}
    matchFeatures: [{feature: pci.device, matchExpressions: {vendor: {op: In, value: [10de]}}}]
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata: {name: claim}
spec:
  nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: default}
  requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64], minValues: 1}]
  resources: {requests: {storage: 100Gi}}
  taints: [{key: sku, value: gpu, effect: NoSchedule}]
---
apiVersion: karpenter.sh/v1beta1
kind: NodeClaim
metadata: {name: claim}
spec:
  nodeClassRef: {name: default}
  requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
  kubelet: {imageGCHighThresholdPercent: 80, imageGCLowThresholdPercent: 50, kubeReserved: {cpu: 100m}}
---
apiVersion: karpenter.hypershift.openshift.io/v1alpha1
kind: OpenShiftAzureNodeClass
metadata: {name: class}
spec: {osDiskSizeGiB: 128, tags: {team: ml}, version: 4.20.1, kubelet: {maxPods: 100}}
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata: {name: workers}
spec:
  clusterName: hosted
  replicas: 2
  arch: amd64
  management: {upgradeType: Replace}
  release: {image: "example.com/release:4.20"}
  platform:
    type: Azure
    azure:
      vmSize: Standard_D4s_v5
      image: {type: ImageID, imageID: image}
      osDisk: {sizeGiB: 128}
      subnetID: /subscriptions/3f2b8c1e-5d4a-4b6c-9e7f-0a1b2c3d4e5f/resourceGroups/net/providers/Microsoft.Network/virtualNetworks/main/subnets/nodes
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata: {name: hosted}
spec:
  release: {image: "example.com/release:4.20"}
  pullSecret: {name: pull}
  platform: {type: None}
  infraID: hosted
  clusterID: 3f2b8c1e-5d4a-4b6c-9e7f-0a1b2c3d4e5f
  issuerURL: https://example.com
  dns: {baseDomain: example.com}
  networking:
    clusterNetwork: [{cidr: 10.132.0.0/14}]
    machineNetwork: [{cidr: 10.0.0.0/16}]
    apiServer: {port: 6443}
  configuration: {featureGate: {featureSet: TechPreviewNoUpgrade}, proxy: {}, network: {}, ingress: {}}
  operatorConfiguration: {clusterNetworkOperator: {ovnKubernetesConfig: {mtu: 1400}}}
  services:
  - {service: APIServer, servicePublishingStrategy: {type: LoadBalancer}}
  - {service: OAuthServer, servicePublishingStrategy: {type: Route}}
  - {service: Konnectivity, servicePublishingStrategy: {type: Route}}
  - {service: Ignition, servicePublishingStrategy: {type: Route}}
