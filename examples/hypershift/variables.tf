# What must exist already.

variable "subscription_id" {
  description = "The Azure subscription. Leave it out to use ARM_SUBSCRIPTION_ID."
  type        = string
  default     = null
}

variable "management_kubeconfig" {
  description = "The path of a kubeconfig whose current context is the management cluster."
  type        = string
  default     = null

  validation {
    condition     = (var.management_kubeconfig == null) != (var.management_cluster == null)
    error_message = "Set exactly one of management_kubeconfig and management_cluster."
  }
}

variable "management_cluster" {
  description = "In place of `management_kubeconfig`, a management cluster that is an AKS cluster."
  type        = object({ name = string, resource_group_name = string })
  default     = null
}

variable "persistent_resource_group" {
  description = "The resource group that holds the public DNS zone. The identities go there too."
  type        = string
}

variable "base_domain" {
  description = "The name of the public DNS zone."
  type        = string
}

variable "issuer_url" {
  description = "The OIDC issuer that publishes the public half of `signing_key`. Changing it replaces the cluster."
  type        = string

  validation {
    condition     = startswith(var.issuer_url, "https://")
    error_message = "An issuer's URL starts with https://."
  }
}

variable "signing_key" {
  description = "The private key, as PEM, that signs the hosted cluster's ServiceAccount tokens."
  type        = string
  sensitive   = true
}

variable "pull_secret" {
  description = "The OpenShift pull secret, as JSON."
  type        = string
  sensitive   = true

  validation {
    condition     = can(jsondecode(var.pull_secret).auths)
    error_message = "Give the pull secret's text, which is JSON with the key \"auths\", and not its path."
  }
}

variable "release_image" {
  description = "An OpenShift release that has karpenter-operator and Azure's Karpenter. Changing it replaces every node."
  type        = string
}

variable "operator_manifests" {
  description = "The path of a file that holds the output of `hypershift install render`."
  type        = string

  validation {
    condition     = fileexists(var.operator_manifests)
    error_message = "There is no such file. README.md has the command that writes it."
  }
}

# What to make.

variable "name" {
  description = "The hosted cluster's name, and the start of every Azure resource's."
  type        = string
  default     = "autonode"

  # The network's name holds it twice, in at most 64 characters.
  validation {
    condition     = can(regex("^[a-z0-9]([-a-z0-9]{0,25}[a-z0-9])?$", var.name))
    error_message = "Use up to 27 lower-case letters, digits and hyphens, with no hyphen at either end."
  }
}

variable "namespace" {
  description = "A new namespace on the management cluster, for the HostedCluster and its Secrets."
  type        = string
  default     = "clusters"
}

variable "location" {
  description = "A region in which the subscription has quota for `vm_size`."
  type        = string
  default     = "eastus"
}

variable "tags" {
  description = "Tags for the resource groups, the identities and Karpenter's machines."
  type        = map(string)
  default     = {}
}

variable "vm_size" {
  description = "The size of every node."
  type        = string
  default     = "Standard_D4s_v5"
}

variable "worker_count" {
  description = "How many fixed workers run OpenShift's own pods."
  type        = number
  default     = 2
}

variable "autonode_cpu_limit" {
  description = "The most vCPUs that Karpenter may add."
  type        = number
  default     = 16
}

variable "workload_replicas" {
  description = "How many pods the sample workload has. Each asks for one CPU on a node of Karpenter's."
  type        = number
  default     = 3
}
