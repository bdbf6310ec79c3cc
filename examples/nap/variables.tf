variable "subscription_id" {
  description = "The Azure subscription. Leave it out to use ARM_SUBSCRIPTION_ID."
  type        = string
  default     = null
}

variable "name" {
  description = "The start of every Azure resource's name."
  type        = string
  default     = "nap"
}

variable "location" {
  description = "A region in which the subscription has quota for D-series machines."
  type        = string
  default     = "eastus"
}

variable "tags" {
  description = "Tags for the resource group and the cluster."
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
