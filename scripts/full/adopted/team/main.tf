terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
    kubectl    = { source = "registry.terraform.io/hashicorp/kubectl" }
  }
}

variable "name" {}

variable "greeting" {}

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name   = var.name
    labels = { team = var.name }
  }
}

locals {
  namespace = kubernetes_namespace_v1.this.metadata[0].name
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = local.namespace
  }
  data = { greeting = var.greeting }
}

resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = local.namespace
  }
  data = { password = "of-${var.name}" }
}

resource "kubernetes_service_account_v1" "robot" {
  metadata {
    name      = "robot"
    namespace = local.namespace
  }
}

resource "kubectl_manifest" "notes" {
  yaml_body = yamlencode({
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "notes", namespace = local.namespace }
    data       = { greeting = var.greeting }
  })
}

output "namespace" {
  value = local.namespace
}
