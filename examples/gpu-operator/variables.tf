variable "subscription_id" {
  description = "The Azure subscription. Leave it out to use ARM_SUBSCRIPTION_ID."
  type        = string
  default     = null
}

variable "name" {
  description = "The start of every Azure resource's name."
  type        = string
  default     = "gpu-operator"
}

variable "location" {
  description = "A region in which the subscription has quota for `gpu_vm_size`."
  type        = string
  default     = "eastus"
}

variable "tags" {
  description = "Tags for the resource group, the cluster and the GPU pool."
  type        = map(string)
  default     = {}
}

variable "gpu_vm_size" {
  description = "The VM size of the GPU pool."
  type        = string
  default     = "Standard_NC24ads_A100_v4"
}

variable "gpu_min_count" {
  description = "The GPU nodes that stay, and bill, while there is no work for them."
  type        = number
  default     = 0
}

variable "gpu_max_count" {
  description = "The most GPU nodes that the autoscaler may run."
  type        = number
  default     = 2
}

variable "gpu_taint" {
  description = "A NoSchedule taint that keeps other pods off the GPU pool, such as { key = \"sku\", value = \"gpu\" }."
  type        = object({ key = string, value = string })
  default     = null
}

variable "driver_source" {
  description = "Who installs NVIDIA's driver. Changing it replaces the GPU pool."
  type        = string
  default     = "aks"

  validation {
    condition     = contains(["aks", "operator"], var.driver_source)
    error_message = "The driver comes from \"aks\" or from \"operator\"."
  }
}

variable "namespace" {
  description = "The namespace of the operator and its operands."
  type        = string
  default     = "gpu-operator"
}

variable "gpu_operator_version" {
  description = "The version of the GPU Operator's chart."
  type        = string
  default     = "v25.3.0"
}

variable "run_cuda_test" {
  description = "Whether to run nvidia-smi in a pod, which starts a GPU node. Its failure fails the apply."
  type        = bool
  default     = false
}

variable "cuda_test_trigger" {
  description = "Change it to run the test again."
  type        = string
  default     = "1"
}

variable "cuda_test_timeout" {
  description = "How long the test may take, with the start of a node and the install of a driver."
  type        = string
  default     = "20m"
}

variable "cuda_image" {
  description = "The image of the test's pod."
  type        = string
  default     = "nvcr.io/nvidia/cuda:12.1.0-base-ubuntu22.04"
}
