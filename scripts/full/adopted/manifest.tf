# Terraform's provider can plan this only once the cluster exists.
resource "kubernetes_manifest" "quota" {
  manifest = {
    apiVersion = "v1"
    kind       = "ResourceQuota"
    metadata   = { name = "pods", namespace = module.team["blue"].namespace }
    spec       = { hard = { pods = "10" } }
  }
}
