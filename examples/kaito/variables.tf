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

variable "node_provisioner" {
  description = "Where GPU nodes come from. To change it later, add -replace=kaito_workspace.phi."
  type        = string
  default     = "gpu-provisioner"

  validation {
    condition     = contains(["gpu-provisioner", "karpenter", "byo"], var.node_provisioner)
    error_message = "The modes are \"gpu-provisioner\", \"karpenter\" and \"byo\"."
  }
}

variable "preset" {
  description = "The model: one of KAITO's short names, or a Hugging Face `org/model`. Changing it replaces the Workspace."
  type        = string
  default     = "phi-4-mini-instruct"
}

variable "app" {
  description = "The end of the Workspace's name, and the `apps` label of its nodes."
  type        = string
  default     = "phi-4-mini"
}

variable "hugging_face_token" {
  description = "A token that opens `preset`, if it is a gated model such as Llama."
  type        = string
  default     = null
  sensitive   = true
}

variable "instance_type" {
  description = "The GPU VM size that serves the model. Changing it replaces the nodes."
  type        = string
  default     = "Standard_NC24ads_A100_v4"
}

variable "node_image_family" {
  description = "The operating system of new GPU nodes, as the controller's default."
  type        = string
  default     = "ubuntu"

  validation {
    condition     = contains(["ubuntu", "azurelinux"], var.node_image_family)
    error_message = "KAITO supports \"ubuntu\" and \"azurelinux\"."
  }
}

variable "workspace_node_image_family" {
  description = "The operating system of this Workspace's nodes, in place of `node_image_family`. Running nodes keep theirs."
  type        = string
  default     = null

  validation {
    condition     = contains(["ubuntu", "azurelinux"], coalesce(var.workspace_node_image_family, "ubuntu"))
    error_message = "KAITO supports \"ubuntu\" and \"azurelinux\"."
  }
}

variable "gpu_node_count" {
  description = "For \"byo\": the nodes in the GPU pool. In the other modes KAITO works it out."
  type        = number
  default     = 1
}

variable "ssh_public_key" {
  description = "For \"karpenter\": the OpenSSH public key of `azureuser` on the GPU nodes."
  type        = string
  default     = null

  validation {
    condition     = var.ssh_public_key != null || var.node_provisioner != "karpenter"
    error_message = "Karpenter does not start without an SSH public key."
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

variable "karpenter_version" {
  description = "The version of Karpenter's chart."
  type        = string
  default     = "1.14.2"
}
