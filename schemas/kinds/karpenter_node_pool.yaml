description: The nodes that Karpenter may make for pending pods, be it self-hosted, AKS's node auto-provisioning or HyperShift's AutoNode.
api_version: karpenter.sh/v1
kind: NodePool
namespaced: false
base:
  spec: {template: {spec: {nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass}}}}

fields:
  - {name: name, description: "Its name, which its nodes have as the label `karpenter.sh/nodepool`.", type: string, presence: required, path: metadata.name}
  - include: metadata
  - name: node_class
    description: The name of its AKSNodeClass, or in a hosted cluster of its OpenShiftAzureNodeClass.
    type: string
    presence: required
    path: spec.template.spec.nodeClassRef.name
  - name: requirement
    description: What its nodes must be, by their labels. A change replaces the nodes that no longer comply.
    type: blocks
    presence: required
    max: 100
    path: spec.template.spec.requirements
    fields:
      - {name: key, description: "A node label, such as `karpenter.azure.com/sku-family`.", type: string, presence: required, path: key}
      - {name: operator, description: "`In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt`, `Lt`, `Gte` or `Lte`.", type: string, default: In, path: operator}
      - {name: values, description: What the label is compared with., type: list(string), path: values}
      - {name: min_values, description: How many distinct values must be left to choose from., type: integer, path: minValues}
  - {name: node_labels, description: Labels of its nodes. A change replaces them., type: map(string), path: spec.template.metadata.labels}
  - {name: node_annotations, description: Annotations of its nodes. A change replaces them., type: map(string), path: spec.template.metadata.annotations}
  - name: taint
    description: Taints of its nodes. A change replaces them.
    type: blocks
    path: spec.template.spec.taints
    fields: [{include: taint}]
  - name: startup_taint
    description: Taints that something on the node removes once it is ready. A change replaces the nodes.
    type: blocks
    path: spec.template.spec.startupTaints
    fields: [{include: taint}]
  - name: expire_after
    description: The age at which a node is replaced, or `Never`. Karpenter's default is `720h`.
    type: string
    path: spec.template.spec.expireAfter
  - name: termination_grace_period
    description: How long a node may take to drain before its pods are deleted by force.
    type: string
    path: spec.template.spec.terminationGracePeriod
  - name: limits
    description: The most that its nodes may add up to, in `cpu`, `memory`, `nodes` or `nvidia.com/gpu`. With none, its cost is unbounded.
    type: map(string)
    path: spec.limits
  - {name: weight, description: Pools with a higher weight are tried first., type: integer, min: 1, max: 100, path: spec.weight}
  - name: replicas
    description: A fixed number of nodes, whatever is pending. It needs Karpenter's `staticCapacity` gate. Adding or removing it replaces the pool.
    type: integer
    min: 0
    path: spec.replicas
  - name: disruption
    description: When Karpenter removes or replaces nodes by itself.
    type: block
    path: spec.disruption
    fields:
      - name: consolidation_policy
        description: Which nodes may be removed.
        type: string
        one_of: [WhenEmpty, WhenEmptyOrUnderutilized, Balanced]
        path: consolidationPolicy
      - {name: consolidate_after, description: "How long a node must have been so, or `Never`.", type: string, default: 0s, path: consolidateAfter}
      - name: budget
        description: How many nodes may be disrupted at once. Karpenter's default is 10%.
        type: blocks
        max: 50
        path: budgets
        fields:
          - {name: nodes, description: A number or a percentage., type: string, presence: required, path: nodes}
          - {name: reasons, description: What it applies to., type: list(string), one_of: [Underutilized, Empty, Drifted], path: reasons}
          - {name: schedule, description: "When it starts, as in a crontab.", type: string, path: schedule}
          - {name: duration, description: How long it lasts from then., type: string, path: duration}
