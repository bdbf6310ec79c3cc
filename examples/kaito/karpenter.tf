# node_provisioner = "karpenter": KAITO makes the node classes, and a NodePool for each Workspace.

module "karpenter" {
  source = "./modules/karpenter"
  count  = var.node_provisioner == "karpenter" ? 1 : 0

  cluster        = azurerm_kubernetes_cluster.main
  identity_name  = "${var.name}-karpenter"
  ssh_public_key = var.ssh_public_key
  chart_version  = var.karpenter_version
  tags           = var.tags
}

locals {
  node_classes = {
    ubuntu     = { name = "image-family-ubuntu", image = "Ubuntu2204" }
    azurelinux = { name = "image-family-azure-linux", image = "AzureLinux" }
  }

  karpenter_values = {
    nodeProvisioner = "karpenter"

    # In this mode KAITO ignores defaultNodeImageFamily, and takes the class marked as the default.
    karpenterProviders = {
      azure = merge(one(module.karpenter[*].node_class_api), {
        nodeClasses = [for family, class in local.node_classes : {
          name    = class.name
          default = family == var.node_image_family
          spec    = { imageFamily = class.image, osDiskSizeGB = 300 }
        }]
      })
    }
  }

  karpenter_annotations = var.workspace_node_image_family == null ? null : {
    "kaito.sh/node-class-name" = local.node_classes[var.workspace_node_image_family].name
  }
}
