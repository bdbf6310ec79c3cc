# Inside the hosted cluster. Its kubeconfig is fetched on connecting, and never stored.

data "kubernetes_secret_v1" "guest_kubeconfig" {
  metadata {
    name      = hypershift_hosted_cluster.main.kubeconfig_secret
    namespace = hypershift_hosted_cluster.main.namespace
  }
}

provider "kubernetes" {
  alias      = "guest"
  kubeconfig = data.kubernetes_secret_v1.guest_kubeconfig.data["kubeconfig"]
}

# The class called `default` belongs to the platform, which reverts any change to it.
resource "openshift_azure_node_class" "main" {
  provider = kubernetes.guest

  name             = "autonode"
  os_disk_size_gib = 128
  tags             = length(var.tags) > 0 ? var.tags : null # absent is allowed, and empty is not

  # The fixed workers must outlast Karpenter's nodes, or OpenShift's own pods move there and block the drain.
  depends_on = [hypershift_node_pool.workers]
}

resource "karpenter_node_pool" "main" {
  provider = kubernetes.guest

  name       = "azure-autonode"
  node_class = openshift_azure_node_class.main.name
  limits     = { cpu = var.autonode_cpu_limit }

  requirement {
    key    = "kubernetes.io/arch"
    values = ["amd64"]
  }

  requirement {
    key    = "kubernetes.io/os"
    values = ["linux"]
  }

  requirement {
    key    = "karpenter.sh/capacity-type"
    values = ["on-demand"]
  }

  requirement {
    key    = "node.kubernetes.io/instance-type"
    values = [var.vm_size]
  }

  disruption {
    consolidation_policy = "WhenEmptyOrUnderutilized"
    consolidate_after    = "60s"
  }
}

# It cannot run on the fixed workers, so its rollout shows that Karpenter has made a node.
resource "kubernetes_manifest" "workload" {
  provider = kubernetes.guest

  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "auto-node-example", namespace = "default" }

    spec = {
      replicas = var.workload_replicas
      selector = { matchLabels = { app = "auto-node-example" } }

      template = {
        metadata = { labels = { app = "auto-node-example" } }

        spec = {
          nodeSelector = { "karpenter.sh/nodepool" = karpenter_node_pool.main.name }

          # The user is named, so that runAsNonRoot does not depend on the image or on admission.
          securityContext = { runAsNonRoot = true, runAsUser = 65534, seccompProfile = { type = "RuntimeDefault" } }

          containers = [{
            name            = "workload"
            image           = "registry.access.redhat.com/ubi10/ubi-minimal:10.1"
            command         = ["sleep", "infinity"]
            resources       = { requests = { cpu = "1", memory = "256Mi" } }
            securityContext = { allowPrivilegeEscalation = false, capabilities = { drop = ["ALL"] } }
          }]
        }
      }
    }
  }

  wait {
    rollout = true
  }

  timeouts {
    create = "30m"
    update = "30m"
  }
}
