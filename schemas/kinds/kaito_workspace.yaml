description: A model that KAITO serves on GPU nodes, which it has provisioned for the purpose.
api_version: kaito.sh/v1beta1
kind: Workspace
namespaced: true

# What is allowed, and what cannot change, is in providers/platforms: it holds for raw manifests too.
fields:
  - name: name
    description: The Workspace's name, and that of the Service in front of the model.
    type: string
    presence: required
    path: metadata.name
  - name: namespace
    description: The namespace that the model runs in.
    type: string
    default: default
    path: metadata.namespace
  - name: labels
    description: Labels of the Workspace itself.
    type: map(string)
    path: metadata.labels
  - name: annotations
    description: Annotations of the Workspace, such as `kaito.sh/performance-mode`.
    type: map(string)
    path: metadata.annotations
  - name: instance_type
    description: The size of its GPU machines. Leave it out where KAITO uses nodes that you bring.
    type: string
    path: resource.instanceType
  - name: label_selector
    description: The labels of its nodes.
    type: map(string)
    presence: required
    path: resource.labelSelector.matchLabels
  - name: node_image_family
    description: "`ubuntu` or `azurelinux` for new nodes, in place of the controller's default."
    type: string
    path: [metadata, annotations, kaito.sh/node-image-family]
  - name: preset
    description: The model, as one of KAITO's short names or a Hugging Face `org/model`.
    type: string
    presence: required
    path: inference.preset.name
  - name: model_access_secret
    description: The Secret whose `HF_TOKEN` opens a gated model.
    type: string
    path: inference.preset.presetOptions.modelAccessSecret
  - name: inference_config
    description: The ConfigMap that holds `inference_config.yaml`.
    type: string
    path: inference.config
  - name: id
    description: "`namespace/name`."
    type: string
    presence: computed
  - name: state
    description: What the controller last reported, such as `Ready`.
    type: string
    presence: computed
    path: status.state
  - name: worker_nodes
    description: The names of the nodes that it runs on.
    type: list(string)
    presence: computed
    path: status.workerNodes
