# Self-hosted Karpenter on an AKS cluster, with the values that its configure-values.sh computes.

data "azurerm_client_config" "current" {}

# This finds a Secret's name but not its data, so the token reaches neither the state nor a plan.
data "kubernetes_resources" "bootstrap_tokens" {
  api_version    = "v1"
  kind           = "Secret"
  namespace      = local.namespace
  field_selector = "type=bootstrap.kubernetes.io/token"

  lifecycle {
    postcondition {
      condition     = length(self.objects) > 0
      error_message = "kube-system holds no bootstrap token, so new nodes could not join the cluster."
    }
  }
}

locals {
  # A pod can refer only to Secrets of its own namespace, and the bootstrap token is in this one.
  namespace       = "kube-system"
  service_account = "karpenter-sa"

  settings = {
    AZURE_SUBSCRIPTION_ID     = data.azurerm_client_config.current.subscription_id
    LOCATION                  = var.cluster.location
    ARM_RESOURCE_GROUP        = var.cluster.resource_group_name
    AZURE_NODE_RESOURCE_GROUP = var.cluster.node_resource_group
    CLUSTER_NAME              = var.cluster.name
    CLUSTER_ENDPOINT          = "https://${var.cluster.fqdn}:443"

    NETWORK_PLUGIN      = local.network.network_plugin
    NETWORK_PLUGIN_MODE = local.network.network_plugin_mode
    NETWORK_POLICY      = local.network.network_policy
    NETWORK_DATAPLANE   = local.network.network_data_plane
    VNET_SUBNET_ID      = local.subnet_id
    VNET_GUID           = data.azurerm_virtual_network.nodes.guid

    NODE_IDENTITIES            = var.cluster.kubelet_identity[0].user_assigned_identity_id
    KUBELET_IDENTITY_CLIENT_ID = var.cluster.kubelet_identity[0].client_id
    SSH_PUBLIC_KEY             = "${trimspace(var.ssh_public_key)} azureuser"

    # Plain virtual machines, from community images. The rest is for other modes.
    PROVISION_MODE              = "aksscriptless"
    USE_SIG                     = "false"
    SIG_SUBSCRIPTION_ID         = ""
    SIG_ACCESS_TOKEN_SERVER_URL = ""
    SIG_ACCESS_TOKEN_SCOPE      = ""
    AKS_MACHINES_POOL_NAME      = "testmpool"

    DISABLE_LEADER_ELECTION  = "true"
    ENABLE_AZURE_SDK_LOGGING = tostring(var.azure_sdk_logging)
  }

  # The kubelet joins the token's halves as it starts the pod, so the token is in neither the
  # Deployment nor the release. A $(NAME) must come after the variable that it names.
  token_secret = data.kubernetes_resources.bootstrap_tokens.objects[0].metadata.name
  token_env = [
    { name = "BOOTSTRAP_TOKEN_ID", valueFrom = { secretKeyRef = { name = local.token_secret, key = "token-id" } } },
    { name = "BOOTSTRAP_TOKEN_SECRET", valueFrom = { secretKeyRef = { name = local.token_secret, key = "token-secret" } } },
    { name = "KUBELET_BOOTSTRAP_TOKEN", value = "$(BOOTSTRAP_TOKEN_ID).$(BOOTSTRAP_TOKEN_SECRET)" },
  ]
}

resource "helm_release" "karpenter" {
  name       = "karpenter"
  namespace  = local.namespace
  repository = "oci://mcr.microsoft.com/aks/karpenter"
  chart      = "karpenter"
  version    = var.chart_version

  values = [{
    replicas = 1
    logLevel = "info"

    # For NodePools with a fixed number of nodes, such as KAITO's.
    settings = { featureGates = { staticCapacity = true } }

    podLabels = { "azure.workload.identity/use" = "true" }
    serviceAccount = {
      name        = local.service_account
      annotations = { "azure.workload.identity/client-id" = azurerm_user_assigned_identity.karpenter.client_id }
    }

    controller = {
      env = concat([for name, value in local.settings : { name = name, value = value }], local.token_env)

      resources = {
        requests = { cpu = "1", memory = "1Gi" }
        limits   = { cpu = "1", memory = "1Gi" }
      }
    }
  }]
}
