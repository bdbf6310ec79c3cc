# A template, not a file in crds/: as with the published chart, uninstalling deletes every Workspace.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workspaces.kaito.sh
spec:
  group: kaito.sh
  scope: Namespaced
  names:
    kind: Workspace
    listKind: WorkspaceList
    plural: workspaces
    singular: workspace
    shortNames: [wk, wks]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Instance, type: string, jsonPath: .resource.instanceType}
        {{- range list "ResourceReady" "InferenceReady" "JobStarted" "WorkspaceSucceeded" }}
        - {name: {{ . }}, type: string, jsonPath: '.status.conditions[?(@.type=="{{ . }}")].status'}
        {{- end }}
        - {name: TargetNodeCount, type: integer, jsonPath: .status.targetNodeCount}
        - {name: State, type: string, jsonPath: .status.state}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A model to serve or tune, and the machines to do it on.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            resource:
              type: object
              required: [labelSelector]
              properties:
                instanceType: {type: string}
                count: {type: integer, default: 1}
                preferredNodes: {{ include "strings" . }}
                labelSelector:
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values: {{ include "strings" . }}
                partition:
                  type: object
                  required: [mode]
                  properties:
                    mode: {type: string}
                    profile: {type: string}
                    count: {type: integer}
            inference:
              type: object
              properties:
                preset: {{- include "preset" . | nindent 18 }}
                template: {x-kubernetes-preserve-unknown-fields: true}
                config: {type: string}
                adapters:
                  type: array
                  items:
                    type: object
                    properties:
                      source: {{- include "source" . | nindent 24 }}
                      strength: {type: string}
            tuning:
              type: object
              required: [input, output]
              properties:
                preset: {{- include "preset" . | nindent 18 }}
                method: {type: string}
                config: {type: string}
                input: {{- include "source" . | nindent 18 }}
                output:
                  type: object
                  properties:
                    image: {type: string}
                    imagePushSecret: {type: string}
                    volumeSource: {x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties:
                state: {type: string}
                targetNodeCount: {type: integer}
                workerNodes: {{ include "strings" . }}
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", "Unknown"]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer}
                      lastTransitionTime: {type: string, format: date-time}
