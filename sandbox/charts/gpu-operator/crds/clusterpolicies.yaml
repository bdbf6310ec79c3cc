apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpolicies.nvidia.com
spec:
  group: nvidia.com
  scope: Cluster
  names: {kind: ClusterPolicy, plural: clusterpolicies}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Status, type: string, jsonPath: .status.state}
      schema:
        openAPIV3Schema:
          description: What the operator runs on every GPU node.
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                cdi: &switch
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    enabled: {type: boolean}
                driver: *switch
                toolkit: *switch
                devicePlugin: *switch
                daemonsets:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    tolerations:
                      type: array
                      items:
                        type: object
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          value: {type: string}
                          effect: {type: string}
                          tolerationSeconds: {type: integer}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
