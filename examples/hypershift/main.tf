# A hosted OpenShift cluster on Azure, whose nodes Karpenter makes on demand (AutoNode).
#
# This file prepares Azure and the management cluster. hosted_cluster.tf makes the cluster, and guest.tf
# works inside it. All three are one plan and one apply.

provider "azurerm" {
  subscription_id = var.subscription_id
}

# The management cluster, by whichever of the two is set. kubectl_manifest uses it too.
provider "kubernetes" {
  cluster_id  = one(data.azurerm_kubernetes_cluster.management[*].id)
  config_path = var.management_kubeconfig
}

data "azurerm_client_config" "current" {}

data "azurerm_kubernetes_cluster" "management" {
  count = var.management_cluster == null ? 0 : 1

  name                = var.management_cluster.name
  resource_group_name = var.management_cluster.resource_group_name
}

# It is part of most Azure names and can never change, so it is drawn once and kept in state.
resource "random_id" "infra" {
  prefix      = "${var.name}-"
  byte_length = 4
}

module "iam" {
  source = "./modules/iam"

  name                = var.name
  infra_id            = random_id.infra.hex
  location            = var.location
  resource_group_name = var.persistent_resource_group
  issuer_url          = var.issuer_url
  tags                = var.tags
}

module "infrastructure" {
  source = "./modules/infrastructure"

  name                         = var.name
  infra_id                     = random_id.infra.hex
  location                     = var.location
  base_domain                  = var.base_domain
  dns_zone_resource_group_name = var.persistent_resource_group
  principal_ids                = module.iam.principal_ids
  tags                         = var.tags
}

module "operator" {
  source = "./modules/operator"

  manifests_file = var.operator_manifests
}
