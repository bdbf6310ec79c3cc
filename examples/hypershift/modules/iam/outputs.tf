output "client_ids" {
  description = "By part, the ID that it signs in with."
  value       = { for part, identity in azurerm_user_assigned_identity.part : part => identity.client_id }
}

output "principal_ids" {
  description = "By part, the ID that its roles are assigned to."
  value       = { for part, identity in azurerm_user_assigned_identity.part : part => identity.principal_id }
}
