# NVIDIA's GPU Operator, and the proof that it works.

locals {
  taints = var.gpu_taint == null ? [] : [var.gpu_taint]

  # Helm replaces a list whole, so the charts' own toleration is repeated.
  tolerations = concat(
    [{ key = "nvidia.com/gpu", operator = "Exists", effect = "NoSchedule" }],
    [for taint in local.taints : merge(taint, { operator = "Equal", effect = "NoSchedule" })],
  )
}

resource "kubernetes_namespace_v1" "gpu_operator" {
  metadata {
    name = var.namespace

    # The operands load drivers and mount the node's own folders.
    labels = { "pod-security.kubernetes.io/enforce" = "privileged" }
  }
}

# Hullform installs the chart's CRDs and its NFD subchart's before the release, and leaves both
# sets in the cluster when the release goes.
resource "helm_release" "gpu_operator" {
  name       = "gpu-operator"
  namespace  = kubernetes_namespace_v1.gpu_operator.metadata[0].name
  repository = "https://helm.ngc.nvidia.com/nvidia"
  chart      = "gpu-operator"
  version    = var.gpu_operator_version

  helm_major_version = 3
  timeout            = 20 * 60

  values = [{
    # Exactly one of the pool and the operator installs a driver.
    driver  = { enabled = var.driver_source == "operator" }
    toolkit = { enabled = true }
    cdi     = { enabled = true, default = true }

    # With either list short, the node never offers a GPU: NFD finds it, and the operands serve it.
    daemonsets             = { tolerations = local.tolerations }
    node-feature-discovery = { worker = { tolerations = local.tolerations } }
  }]
}

locals {
  changes = {
    pool    = "${azurerm_kubernetes_cluster_node_pool.gpu.id} ${var.gpu_vm_size}"
    release = helm_release.gpu_operator.metadata.revision
  }
}

# Its pod makes the pool grow from zero. It runs again when the pool or the release changes.
resource "kubernetes_smoke_test" "cuda" {
  count = var.run_cuda_test ? 1 : 0

  name     = "cuda-smoke"
  triggers = merge(local.changes, { manual = var.cuda_test_trigger })

  pod_spec = {
    tolerations = local.tolerations
    containers = [{
      name      = "nvidia-smi"
      image     = var.cuda_image
      command   = ["nvidia-smi"]
      resources = { limits = { "nvidia.com/gpu" = 1 } }
    }]
  }

  timeouts {
    create = var.cuda_test_timeout
  }
}

# With no test, nothing else waits for the GPUs of a pool that always has nodes.
resource "kubernetes_workload_check" "device_plugin" {
  count = var.gpu_min_count > 0 && !var.run_cuda_test ? 1 : 0

  kind      = "DaemonSet"
  namespace = helm_release.gpu_operator.namespace
  name      = "nvidia-device-plugin-daemonset"
  triggers  = local.changes
}

data "kubernetes_nodes" "gpu" {
  depends_on = [helm_release.gpu_operator, kubernetes_smoke_test.cuda, kubernetes_workload_check.device_plugin]

  metadata {
    labels = { agentpool = azurerm_kubernetes_cluster_node_pool.gpu.name }
  }
}

# Nodes come and go with the autoscaler. Keeping what was seen after the last change or test stops
# each of its moves from showing as a change to the output.
resource "terraform_data" "gpus_per_node" {
  triggers_replace = [local.changes, var.gpu_min_count, kubernetes_smoke_test.cuda[*].triggers]

  input = {
    for node in data.kubernetes_nodes.gpu.nodes :
    node.metadata[0].name => tonumber(node.status[0].allocatable["nvidia.com/gpu"])
    if lookup(node.status[0].allocatable, "nvidia.com/gpu", "0") != "0"
  }

  lifecycle {
    ignore_changes = [input]
  }
}
