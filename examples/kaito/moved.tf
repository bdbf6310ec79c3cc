# For state that was written before these resources had a count.

moved {
  from = azurerm_user_assigned_identity.provisioner
  to   = azurerm_user_assigned_identity.provisioner[0]
}

moved {
  from = azurerm_role_assignment.provisioner
  to   = azurerm_role_assignment.provisioner[0]
}

moved {
  from = azurerm_federated_identity_credential.provisioner
  to   = azurerm_federated_identity_credential.provisioner[0]
}

moved {
  from = helm_release.gpu_provisioner
  to   = helm_release.gpu_provisioner[0]
}
