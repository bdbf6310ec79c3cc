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

variable "base_domain" {
  description = "The name of an existing public DNS zone."
  type        = string
}

variable "dns_zone_resource_group_name" {
  description = "The resource group of that zone."
  type        = string
}

variable "principal_ids" {
  description = "The iam module's output of this name."
  type        = map(string)
}

variable "tags" {
  description = "Tags for the resource groups."
  type        = map(string)
  default     = {}
}
