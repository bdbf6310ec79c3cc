variable "subscription_id" {
  description = "The Azure subscription. Leave it out to use ARM_SUBSCRIPTION_ID."
  type        = string
  default     = null
}

variable "location" {
  description = "The region of the management cluster."
  type        = string
  default     = "eastus"
}

variable "base_domain" {
  description = "The name of the public DNS zone."
  type        = string
  default     = "example.com"
}
