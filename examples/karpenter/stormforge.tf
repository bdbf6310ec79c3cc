# StormForge's agent reports what pods use, so that their requests can be sized to fit.

resource "helm_release" "stormforge_agent" {
  count = nonsensitive(var.stormforge_credentials == null) ? 0 : 1

  name             = "stormforge-agent"
  namespace        = "stormforge-system"
  create_namespace = true
  repository       = "oci://registry.stormforge.io/library"
  chart            = "stormforge-agent"
  version          = var.stormforge_version

  values = [{
    clusterName = azurerm_kubernetes_cluster.main.name
    stormforge  = { address = "https://api.stormforge.io/" }

    authorization = {
      issuer       = "https://api.stormforge.io/"
      clientID     = var.stormforge_credentials.client_id
      clientSecret = var.stormforge_credentials.client_secret
    }
  }]
}
