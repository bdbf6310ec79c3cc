{{- define "strings" -}}
{type: array, items: {type: string}}
{{- end }}

{{- define "preset" -}}
type: object
required: [name]
properties:
  name: {type: string}
  accessMode: {type: string, enum: [public, private], default: public}
  presetOptions:
    type: object
    properties:
      image: {type: string}
      imagePullSecrets: {{ include "strings" . }}
      modelAccessSecret: {type: string}
{{- end }}

{{- define "source" -}}
type: object
properties:
  name: {type: string}
  image: {type: string}
  imagePullSecrets: {{ include "strings" . }}
  urls: {{ include "strings" . }}
  volumeSource: {x-kubernetes-preserve-unknown-fields: true}
{{- end }}
