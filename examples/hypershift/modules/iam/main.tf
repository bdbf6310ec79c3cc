# What `hypershift create iam azure --enable-karpenter` makes, under the same names: an identity for each
# part of OpenShift that calls Azure, and a credential for each ServiceAccount that signs in as it.

locals {
  # Part => the end of a credential's name => NAMESPACE:NAME of a ServiceAccount in the hosted cluster.
  service_accounts = {
    cloud-provider = {
      cloud-provider-fed-id = "kube-system:azure-cloud-provider"
    }
    control-plane-operator = {
      cpo-fed-id = "kube-system:control-plane-operator"
    }
    disk = {
      disk-fed-id-controller = "openshift-cluster-csi-drivers:azure-disk-csi-driver-controller-sa"
      disk-fed-id-node       = "openshift-cluster-csi-drivers:azure-disk-csi-driver-node-sa"
      disk-fed-id-operator   = "openshift-cluster-csi-drivers:azure-disk-csi-driver-operator"
    }
    file = {
      file-fed-id-controller = "openshift-cluster-csi-drivers:azure-file-csi-driver-controller-sa"
      file-fed-id-node       = "openshift-cluster-csi-drivers:azure-file-csi-driver-node-sa"
      file-fed-id-operator   = "openshift-cluster-csi-drivers:azure-file-csi-driver-operator"
    }
    image-registry = {
      image-registry-fed-id-operator = "openshift-image-registry:cluster-image-registry-operator"
      image-registry-fed-id-registry = "openshift-image-registry:registry"
    }
    ingress = {
      ingress-fed-id = "openshift-ingress-operator:ingress-operator"
    }
    karpenter = {
      karpenter-fed-id = "kube-system:karpenter"
    }
    network = {
      network-fed-id = "openshift-cloud-network-config-controller:cloud-network-config-controller"
    }
    node-pool-mgmt = {
      node-pool-mgmt-fed-id = "kube-system:capi-provider"
    }
  }

  credentials = merge([
    for part, accounts in local.service_accounts : {
      for name, account in accounts : name => { part = part, account = account }
    }
  ]...)
}

resource "azurerm_user_assigned_identity" "part" {
  for_each = local.service_accounts

  name                = "${var.name}-${each.key}-${var.infra_id}"
  resource_group_name = var.resource_group_name
  location            = var.location
  tags                = var.tags
}

# Azure takes one credential at a time on an identity, so Hullform has these take turns.
resource "azurerm_federated_identity_credential" "account" {
  for_each = local.credentials

  name                      = "${var.name}-${each.key}"
  user_assigned_identity_id = azurerm_user_assigned_identity.part[each.value.part].id
  issuer                    = var.issuer_url
  subject                   = "system:serviceaccount:${each.value.account}"
  audience                  = ["openshift"]
}
