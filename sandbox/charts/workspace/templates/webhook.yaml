apiVersion: v1
kind: Service
metadata:
  name: kaito-workspace-svc
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    app.kubernetes.io/name: workspace
  ports:
    - name: https-webhook
      port: {{ .Values.webhook.port }}
---
# There is no caBundle until the controller has started, so early Workspaces are refused.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validation.workspace.kaito.sh
webhooks:
  - name: validation.workspace.kaito.sh
    rules:
      - operations: [CREATE, UPDATE]
        apiGroups: [kaito.sh]
        apiVersions: [v1beta1]
        resources: [workspaces]
    clientConfig:
      service:
        namespace: {{ .Release.Namespace }}
        name: kaito-workspace-svc
        port: {{ .Values.webhook.port }}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
