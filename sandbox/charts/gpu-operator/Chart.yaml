apiVersion: v2
name: gpu-operator
version: v25.3.0
description: A stand-in that works only in Hullform's sandbox
dependencies:
  - name: node-feature-discovery
    version: 0.17.2
    condition: nfd.enabled
