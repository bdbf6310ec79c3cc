apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: aksnodeclasses.karpenter.azure.com
spec:
  group: karpenter.azure.com
  scope: Cluster
  names:
    kind: AKSNodeClass
    listKind: AKSNodeClassList
    plural: aksnodeclasses
    singular: aksnodeclass
    shortNames: [aksnc]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: What Azure needs to know about a NodePool's machines.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              properties:
                imageFamily: {type: string, enum: [Ubuntu, Ubuntu2204, Ubuntu2404, AzureLinux], default: Ubuntu}
                fipsMode: {type: string, enum: [FIPS, Disabled]}
                osDiskSizeGB: {type: integer, minimum: 30, maximum: 2048, default: 128}
                maxPods: {type: integer, minimum: 10, maximum: 250}
                vnetSubnetID: {type: string}
                tags: {type: object, additionalProperties: {type: string}}
                gpu:
                  type: object
                  properties:
                    mode: {type: string, enum: [Driver, None], default: Driver}
                artifactStreaming: &anything {type: object, x-kubernetes-preserve-unknown-fields: true}
                kubelet: *anything
                linuxOSConfig: *anything
                localDNS: *anything
                security: *anything
            status: *anything
