apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 0
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers:
        - name: app
          image: app
          # The server adds a default inside `fieldRef`, in the name of whoever writes.
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
