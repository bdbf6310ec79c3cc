# Pods that do nothing but ask for room, on the NodePool's nodes only.

resource "kubernetes_manifest" "inflate" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "inflate", namespace = "default" }

    spec = {
      replicas = var.replicas
      selector = { matchLabels = { app = "inflate" } }

      template = {
        metadata = { labels = { app = "inflate" } }
        spec = {
          nodeSelector = { "karpenter.sh/nodepool" = karpenter_node_pool.general.name }
          containers = [{
            name      = "pause"
            image     = "mcr.microsoft.com/oss/kubernetes/pause:3.6"
            resources = { requests = { cpu = "1" } }
          }]
        }
      }
    }
  }

  wait {
    rollout = true
  }
}
