description: A model that KAITO serves or tunes on GPU nodes. It has exactly one of `preset`, `inference_template` and `tuning`.
api_version: kaito.sh/v1beta1
kind: Workspace
namespaced: true

fields:
  - name: name
    description: The Workspace's name, and that of the Service in front of the model.
    type: string
    presence: required
    path: metadata.name
  - {name: namespace, description: The namespace that the model runs in., type: string, default: default, path: metadata.namespace}
  - include: metadata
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
    description: "`ubuntu` or `azurelinux` for new nodes, in place of the controller's default. Karpenter ignores it."
    type: string
    path: [metadata, annotations, kaito.sh/node-image-family]
  - name: partition
    description: The part of a GPU node that it takes, on nodes that you bring.
    type: block
    path: resource.partition
    fields:
      - {name: mode, description: How the node is divided., type: string, presence: required, one_of: [mig, accelerator], path: mode}
      - {name: profile, description: "The MIG profile, such as `1g.10gb`.", type: string, path: profile}
      - {name: count, description: The number of whole GPUs., type: integer, min: 1, path: count}
  - name: preset
    description: The model to serve, as one of KAITO's short names or a Hugging Face `org/model`.
    type: string
    path: inference.preset.name
  - name: model_access_secret
    description: The Secret whose `HF_TOKEN` opens a gated model.
    type: string
    path: inference.preset.presetOptions.modelAccessSecret
  - name: inference_config
    description: The ConfigMap that holds `inference_config.yaml`.
    type: string
    path: inference.config
  - name: inference_template
    description: A pod template to serve in place of a preset, spelt as in a Deployment.
    type: any
    path: inference.template
  - name: adapter
    description: Fine-tuned weights to load on top of the preset.
    type: blocks
    max: 10
    path: inference.adapters
    fields:
      - {name: name, description: The name by which requests choose it., type: string, presence: required, path: source.name}
      - {include: data_source, under: source}
      - {name: strength, description: "From 0 to 1. The vLLM runtime refuses it.", type: string, path: strength}
  - name: tuning
    description: A job that fine-tunes a model, in place of serving one. Apply waits until it has succeeded.
    type: block
    path: tuning
    fields:
      - {name: preset, description: The model to tune., type: string, presence: required, path: preset.name}
      - name: model_access_secret
        description: The Secret whose `HF_TOKEN` opens a gated model.
        type: string
        path: preset.presetOptions.modelAccessSecret
      - {name: method, description: How it is tuned., type: string, presence: required, one_of: [lora, qlora], compare: ignore_case, path: method}
      - {name: config, description: The ConfigMap that holds the training settings., type: string, path: config}
      - name: input
        description: The training data, from exactly one of `urls`, `image` and `volume`.
        type: block
        presence: required
        path: input
        fields:
          - {name: name, description: A name for the data., type: string, path: name}
          - include: data_source
      - name: output
        description: Where the adapter goes, to exactly one of `image` and `volume`.
        type: block
        presence: required
        path: output
        fields:
          - {name: image, description: The image to push., type: string, path: image}
          - {name: image_push_secret, description: The Secret that allows the push., type: string, path: imagePushSecret}
          - {name: volume, description: "A volume source, spelt as in a Pod.", type: any, path: volumeSource}
  - {name: state, description: "What the controller last reported, such as `Ready`.", type: string, presence: computed, path: status.state}
  - {name: worker_nodes, description: The names of the nodes that it runs on., type: list(string), presence: computed, path: status.workerNodes}
