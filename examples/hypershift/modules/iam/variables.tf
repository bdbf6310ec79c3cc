variable "name" {
  description = "The hosted cluster's name."
  type        = string
}

variable "infra_id" {
  description = "The hosted cluster's infrastructure ID."
  type        = string
}

variable "location" {
  description = "The region."
  type        = string
}

variable "resource_group_name" {
  description = "The existing resource group that holds the identities."
  type        = string
}

variable "issuer_url" {
  description = "The OIDC issuer of the hosted cluster's ServiceAccount tokens."
  type        = string
}

variable "tags" {
  description = "Tags for the identities."
  type        = map(string)
  default     = {}
}
