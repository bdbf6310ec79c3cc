# A stand-in for the CRD that AutoNode installs in a hosted cluster, with its main limits.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openshiftazurenodeclasses.karpenter.hypershift.openshift.io
spec:
  group: karpenter.hypershift.openshift.io
  scope: Cluster
  names:
    kind: OpenShiftAzureNodeClass
    plural: openshiftazurenodeclasses
    singular: openshiftazurenodeclass
    shortNames: [oaznc]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status' }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
            # Each object from here down may be absent, but not empty.
            spec:
              type: object
              minProperties: 1
              properties:
                osDiskSizeGiB: { type: integer, minimum: 30, maximum: 2048 }
                version: { type: string, maxLength: 64, pattern: '^\d+\.\d+\.\d+([-+].+)?$' }
                vnetSubnetID:
                  type: string
                  maxLength: 355
                  pattern: '^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.Network/virtualNetworks/[^/]+/subnets/[^/]+$'
                tags:
                  type: object
                  minProperties: 1
                  maxProperties: 47
                  additionalProperties: { type: string, maxLength: 256 }
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches(r'^[^<>%&\\?/]+$') && size(key) <= 512)
                      message: a tag's name has 1 to 512 characters, and none of < > % & \ ? /
                    - rule: self.all(key, !key.matches(r'(?i)^(karpenter\.(sh|azure\.com)_|compute\.aks\.billing$)'))
                      message: that tag belongs to the platform
                security:
                  type: object
                  minProperties: 1
                  properties:
                    encryption:
                      type: object
                      minProperties: 1
                      properties:
                        hostEncryption: { type: string, enum: [Enabled, Disabled] }
                kubelet:
                  type: object
                  minProperties: 1
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    maxPods: { type: integer, minimum: 10, maximum: 250 }
                    podsPerCore: { type: integer, minimum: 1 }
                    imageGCHighThresholdPercent: { type: integer, minimum: 0, maximum: 100 }
                    imageGCLowThresholdPercent: { type: integer, minimum: 0, maximum: 100 }
                  x-kubernetes-validations:
                    - rule: "!(has(self.podsPerCore) && has(self.maxPods) && self.podsPerCore > self.maxPods)"
                      message: podsPerCore is above maxPods
                    - rule: >-
                        !(has(self.imageGCHighThresholdPercent) && has(self.imageGCLowThresholdPercent)
                        && self.imageGCHighThresholdPercent <= self.imageGCLowThresholdPercent)
                      message: the high threshold of image collection must be above the low one
