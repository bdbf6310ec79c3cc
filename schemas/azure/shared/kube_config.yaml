# A kubeconfig, in parts.
- name: host
  description: The API server's URL.
  type: string
  presence: computed
- name: username
  description: The user's name.
  type: string
  presence: computed
- name: password
  description: A bearer token.
  type: string
  presence: computed
- name: client_certificate
  description: Base64 of PEM.
  type: string
  presence: computed
- name: client_key
  description: Base64 of PEM.
  type: string
  presence: computed
- name: cluster_ca_certificate
  description: Base64 of PEM.
  type: string
  presence: computed
