variable "subscription_id" {
  description = "The Azure subscription. Leave it out to use ARM_SUBSCRIPTION_ID."
  type        = string
  default     = null
}

variable "name" {
  description = "The start of every Azure resource's name."
  type        = string
  default     = "karpenter"
}

variable "location" {
  description = "A region in which the subscription has quota for D-series machines."
  type        = string
  default     = "eastus"
}

variable "tags" {
  description = "Tags for the resource group, the cluster and the identity."
  type        = map(string)
  default     = {}
}

variable "cpu_limit" {
  description = "The vCPUs at which the NodePool stops adding nodes."
  type        = number
  default     = 32
}

variable "replicas" {
  description = "The sample workload's pods. Each asks for one vCPU."
  type        = number
  default     = 2
}

variable "ssh_public_key" {
  description = "The OpenSSH public key of `azureuser` on Karpenter's nodes."
  type        = string
}

variable "subnet_id" {
  description = "A subnet of your own for every node, outside 10.0.0.0/16 and 10.244.0.0/16. Leave it out and AKS makes a network."
  type        = string
  default     = null
}

variable "karpenter_version" {
  description = "The version of Karpenter's chart."
  type        = string
  default     = "1.14.2"
}

variable "stormforge_credentials" {
  description = "A cluster credential from StormForge. With one, its agent is installed."
  type        = object({ client_id = string, client_secret = string })
  default     = null
  sensitive   = true
}

variable "stormforge_version" {
  description = "The version, or range, of the agent's chart. From 3.0 the chart has another name."
  type        = string
  default     = "^2.0.0"
}
