variable "subscription_id" {
  description = "The Azure subscription. Leave it out to use ARM_SUBSCRIPTION_ID."
  type        = string
  default     = null
}

variable "name" {
  description = "The start of every Azure resource's name."
  type        = string
  default     = "kaito"
}

variable "location" {
  description = "A region in which the subscription has quota for `instance_type`."
  type        = string
  default     = "eastus"
}

variable "tags" {
  description = "Tags for the resource group, the cluster and the identity."
  type        = map(string)
  default     = {}
}

variable "instance_type" {
  description = "The GPU VM size that serves the model. Changing it replaces the Workspace and its nodes."
  type        = string
  default     = "Standard_NC24ads_A100_v4"
}

variable "node_image_family" {
  description = "The operating system of new GPU nodes."
  type        = string
  default     = "ubuntu"

  validation {
    condition     = contains(["ubuntu", "azurelinux"], var.node_image_family)
    error_message = "KAITO supports \"ubuntu\" and \"azurelinux\"."
  }
}

variable "kaito_version" {
  description = "The version of KAITO's chart."
  type        = string
  default     = "0.12.0"
}

variable "gpu_provisioner_version" {
  description = "The version of gpu-provisioner's chart."
  type        = string
  default     = "0.4.2"
}
