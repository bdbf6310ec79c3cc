output "client_id" {
  description = "The client ID of Karpenter's identity."
  value       = azurerm_user_assigned_identity.karpenter.client_id
}

output "node_class_api" {
  description = "The kind of its node classes, for a controller that makes some. What uses this comes after Karpenter."
  depends_on  = [helm_release.karpenter]

  value = {
    group        = "karpenter.azure.com"
    version      = "v1beta1"
    kind         = "AKSNodeClass"
    resourceName = "aksnodeclasses"
  }
}
