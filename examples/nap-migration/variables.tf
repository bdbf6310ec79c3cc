variable "cluster_id" {
  description = "The ID of the cluster to migrate, as `az aks show --query id` prints it."
  type        = string

  validation {
    condition     = can(regex("(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft.ContainerService/managedClusters/[^/]+$", var.cluster_id))
    error_message = "It must be /subscriptions/…/resourceGroups/…/providers/Microsoft.ContainerService/managedClusters/NAME."
  }
}

variable "system_pool" {
  description = "The name of its system pool, which stays."
  type        = string
}

variable "user_pools" {
  description = "The names of the user pools that NAP takes over from. Every autoscaled one must be here."
  type        = set(string)
}

variable "workloads" {
  description = "What must be seen running on NAP's nodes for the apply to succeed."

  type = list(object({
    name      = string
    namespace = optional(string, "default")
    kind      = optional(string, "Deployment")
  }))
}

variable "overlay_and_cilium" {
  description = "Whether to move to Azure CNI Overlay and Cilium first. Each reimages every node, and cannot be undone."
  type        = bool
  default     = false
}

variable "pod_cidr" {
  description = "The pods' range after the move to overlay. Leave it out for Azure's choice."
  type        = string
  default     = null
}

variable "cpu_limit" {
  description = "The vCPUs at which the NodePool stops adding nodes. Leave room for all that the user pools run."
  type        = number
  default     = 32
}

variable "delete_user_pools" {
  description = "Whether to delete the emptied pools. Set it for a second apply, once the first has imported them."
  type        = bool
  default     = false
}
