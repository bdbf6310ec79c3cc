apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepools.karpenter.sh
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodePool, listKind: NodePoolList, plural: nodepools, singular: nodepool}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: NodeClass, type: string, jsonPath: .spec.template.spec.nodeClassRef.name}
        - {name: Nodes, type: string, jsonPath: .status.nodes}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The machines that may be launched, and when they may be removed.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [template]
              x-kubernetes-validations:
                - rule: has(self.replicas) == has(oldSelf.replicas)
                  message: replicas cannot be added or removed
                - rule: "!has(self.replicas) || !has(self.weight)"
                  message: a pool with replicas has no weight
              properties:
                replicas: {type: integer, minimum: 0}
                weight: {type: integer, minimum: 1, maximum: 100}
                limits:
                  type: object
                  additionalProperties: {x-kubernetes-int-or-string: true}
                disruption:
                  type: object
                  default: {consolidateAfter: 0s}
                  required: [consolidateAfter]
                  properties:
                    consolidateAfter: {type: string, pattern: '^(Never|([0-9]+[smh])+)$'}
                    consolidationPolicy:
                      type: string
                      enum: [WhenEmpty, WhenEmptyOrUnderutilized, Balanced]
                      default: WhenEmptyOrUnderutilized
                    budgets:
                      type: array
                      maxItems: 50
                      default: [{nodes: 10%}]
                      items:
                        type: object
                        required: [nodes]
                        properties:
                          nodes: {type: string, default: 10%}
                          schedule: {type: string}
                          duration: {type: string}
                          reasons:
                            type: array
                            items: {type: string, enum: [Underutilized, Empty, Drifted]}
                template:
                  type: object
                  required: [spec]
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      type: object
                      required: [nodeClassRef, requirements]
                      properties:
                        expireAfter: {type: string, default: 720h, pattern: '^(Never|([0-9]+[smh])+)$'}
                        terminationGracePeriod: {type: string}
                        nodeClassRef:
                          type: object
                          required: [group, kind, name]
                          x-kubernetes-validations:
                            - rule: self.group == oldSelf.group && self.kind == oldSelf.kind
                              message: group and kind cannot be changed
                          properties:
                            group: {type: string}
                            kind: {type: string}
                            name: {type: string}
                        requirements:
                          type: array
                          maxItems: 100
                          items:
                            type: object
                            required: [key, operator]
                            properties:
                              key: {type: string}
                              operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte, Lte]}
                              values: {type: array, items: {type: string}}
                              minValues: {type: integer, minimum: 1, maximum: 50}
                        taints: &taints
                          type: array
                          items:
                            type: object
                            required: [key, effect]
                            properties:
                              key: {type: string}
                              value: {type: string}
                              effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
                        startupTaints: *taints
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
