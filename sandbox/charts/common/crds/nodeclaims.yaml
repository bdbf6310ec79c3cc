apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeclaims.karpenter.sh
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodeClaim, listKind: NodeClaimList, plural: nodeclaims, singular: nodeclaim}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Type, type: string, jsonPath: '.metadata.labels.node\.kubernetes\.io/instance-type'}
        - {name: Node, type: string, jsonPath: .status.nodeName}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A request for one machine.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [nodeClassRef, requirements]
              x-kubernetes-validations: [{rule: self == oldSelf, message: the spec cannot be changed}]
              properties:
                expireAfter: {type: string}
                terminationGracePeriod: {type: string}
                nodeClassRef:
                  type: object
                  required: [group, kind, name]
                  properties:
                    group: {type: string}
                    kind: {type: string}
                    name: {type: string}
                requirements:
                  type: array
                  items:
                    type: object
                    required: [key, operator]
                    properties:
                      key: {type: string}
                      operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte, Lte]}
                      values: {type: array, items: {type: string}}
                      minValues: {type: integer}
                resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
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
