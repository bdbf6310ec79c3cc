# Applied by OpenTofu, and then adopted. It has every provider but azapi, with modules and keys.

terraform {
  required_version = ">= 1.5"

  required_providers {
    azurerm    = { source = "registry.terraform.io/hashicorp/azurerm", version = "~> 4.74" }
    helm       = { source = "registry.terraform.io/hashicorp/helm" }
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
    kubectl    = { source = "registry.terraform.io/hashicorp/kubectl" }
    null       = { source = "registry.terraform.io/hashicorp/null" }
    random     = { source = "registry.terraform.io/hashicorp/random" }
    time       = { source = "registry.terraform.io/hashicorp/time" }
    tls        = { source = "registry.terraform.io/hashicorp/tls" }
  }
}

variable "greeting" {
  default = "hello"
}

locals {
  access = azurerm_kubernetes_cluster.main.kube_config[0]
}

provider "azurerm" {
  features {}
}

provider "kubernetes" {
  host                   = local.access.host
  client_certificate     = base64decode(local.access.client_certificate)
  client_key             = base64decode(local.access.client_key)
  cluster_ca_certificate = base64decode(local.access.cluster_ca_certificate)
}

provider "kubectl" {
  load_config_file       = false
  host                   = local.access.host
  client_certificate     = base64decode(local.access.client_certificate)
  client_key             = base64decode(local.access.client_key)
  cluster_ca_certificate = base64decode(local.access.cluster_ca_certificate)
}

provider "helm" {
  kubernetes = {
    host                   = local.access.host
    client_certificate     = base64decode(local.access.client_certificate)
    client_key             = base64decode(local.access.client_key)
    cluster_ca_certificate = base64decode(local.access.cluster_ca_certificate)
  }
}

resource "random_pet" "name" {}

resource "random_uuid" "any" {}

resource "random_password" "admin" {
  length = 20
}

resource "random_string" "suffix" {
  length  = 6
  special = false
  keepers = { name = random_pet.name.id }
}

resource "random_integer" "each" {
  count = 2
  min   = 0
  max   = 9
}

resource "random_id" "any" {
  byte_length = 4
}

resource "tls_private_key" "ssh" {
  algorithm = "ED25519"
}

resource "time_static" "born" {}

resource "time_sleep" "settle" {
  create_duration = "1s"
}

resource "null_resource" "hook" {
  triggers = { id = random_id.any.hex }

  provisioner "local-exec" {
    command = "true"
  }
}

resource "terraform_data" "settings" {
  input = { sizes = [1, 2.5], name = random_pet.name.id, none = null }
}

resource "azurerm_resource_group" "main" {
  name     = "rg-${random_pet.name.id}"
  location = "East US"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "adopted"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
  dns_prefix          = "adopted"

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 1
  }
}

module "team" {
  source   = "./team"
  for_each = toset(["red", "blue"])
  name     = each.key
  greeting = var.greeting
}

resource "helm_release" "app" {
  name          = "app"
  namespace     = module.team["red"].namespace
  chart         = "./chart"
  values        = [yamlencode({ greeting = var.greeting })]
  set           = [{ name = "size", value = "3" }]
  set_sensitive = [{ name = "password", value = random_password.admin.result }]
}

output "group" {
  value = azurerm_resource_group.main.name
}

output "numbers" {
  value = random_integer.each[*].result
}

output "kubeconfig" {
  value     = azurerm_kubernetes_cluster.main.kube_config_raw
  sensitive = true
}
