# The Secrets of `hypershift create cluster azure`, under the same names. Their data is in the state.

resource "kubernetes_namespace_v1" "clusters" {
  metadata {
    name = var.namespace
  }
}

locals {
  namespace = kubernetes_namespace_v1.clusters.metadata[0].name
}

resource "kubernetes_secret_v1" "pull_secret" {
  metadata {
    name      = "${var.name}-pull-secret"
    namespace = local.namespace
  }

  type = "kubernetes.io/dockerconfigjson"
  data = { ".dockerconfigjson" = var.pull_secret }
}

resource "kubernetes_secret_v1" "signing_key" {
  metadata {
    name      = "${var.name}sa-token-issuer-key" # HyperShift puts no hyphen here
    namespace = local.namespace
  }

  data = { key = var.signing_key }
}

resource "tls_private_key" "ssh" {
  algorithm = "RSA"
  rsa_bits  = 4096
}

resource "kubernetes_secret_v1" "ssh_key" {
  metadata {
    name      = "${var.name}-ssh-key"
    namespace = local.namespace
  }

  data = {
    "id_rsa"     = tls_private_key.ssh.private_key_pem
    "id_rsa.pub" = tls_private_key.ssh.public_key_openssh
  }
}

# Never replace this alone: the hosted cluster could not read what it has encrypted.
resource "random_bytes" "etcd_key" {
  length = 32
}

resource "kubernetes_secret_v1" "etcd_key" {
  metadata {
    name      = "${var.name}-etcd-encryption-key"
    namespace = local.namespace
  }

  binary_data = { key = random_bytes.etcd_key.base64 }
}

resource "kubernetes_secret_v1" "cloud_credentials" {
  metadata {
    name      = "${var.name}-cloud-credentials"
    namespace = local.namespace
  }

  data = {
    AZURE_SUBSCRIPTION_ID = data.azurerm_client_config.current.subscription_id
    AZURE_TENANT_ID       = data.azurerm_client_config.current.tenant_id
  }
}
