# Applied by Hullform and by azurerm, twice each. This is no design to copy: it exists to write
# every argument once.

terraform {
  required_providers {
    azurerm = {
      source  = "registry.terraform.io/hashicorp/azurerm"
      version = "~> 4.74"
    }
  }
}

provider "azurerm" {
  features {}
}

variable "revised" {
  description = "Changes what can change in place."
  type        = bool
  default     = false
}

data "azurerm_client_config" "current" {}

data "azurerm_subscription" "current" {}

locals {
  given = "${data.azurerm_subscription.current.id}/resourceGroups/given/providers"
  group = azurerm_resource_group.main.name
  tags  = var.revised ? { team = "ml", stage = "two" } : { team = "platform", dropped = "soon" }
}

resource "azurerm_resource_group" "main" {
  name       = "parity"
  location   = "East US"
  managed_by = "${data.azurerm_subscription.current.id}/resourceGroups/given"
  tags       = local.tags
}

resource "azurerm_resource_provider_registration" "openshift" {
  name = "Microsoft.RedHatOpenShift"

  feature {
    name       = "SomePreview"
    registered = true
  }
}

data "azurerm_dns_zone" "apps" {
  name                = "apps.example"
  resource_group_name = "given"
}

data "azurerm_resources" "route_tables" {
  resource_group_name = "given"
  type                = "Microsoft.Network/routeTables"
}
