variable "cluster" {
  description = "An azurerm_kubernetes_cluster on Azure CNI, with the OIDC issuer and workload identity on."

  type = object({
    name                   = string
    location               = string
    resource_group_name    = string
    node_resource_group    = string
    node_resource_group_id = string
    fqdn                   = string
    oidc_issuer_url        = string

    kubelet_identity = list(object({
      client_id                 = string
      user_assigned_identity_id = string
    }))

    network_profile = list(object({
      network_plugin      = string
      network_plugin_mode = string
      network_policy      = string
      network_data_plane  = string
    }))
  })
}

variable "identity_name" {
  description = "The name of the identity that Karpenter signs in as. It is made beside the cluster."
  type        = string
}

variable "ssh_public_key" {
  description = "The OpenSSH public key of `azureuser` on Karpenter's nodes."
  type        = string
}

variable "subnet_id" {
  description = "The subnet of the cluster's default pool. Leave it out if AKS manages the network."
  type        = string
  default     = null
}

variable "chart_version" {
  description = "The version of Karpenter's chart. Older ones read other environment variables."
  type        = string
  default     = "1.14.2"
  nullable    = false
}

variable "azure_sdk_logging" {
  description = "Whether Karpenter logs its requests to Azure."
  type        = bool
  default     = false
}

variable "tags" {
  description = "Tags for the identity."
  type        = map(string)
  default     = {}
}
