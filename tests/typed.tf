# Between them, these set every argument. None names another, so one that is never ready holds up no other.

locals {
  id     = "00000000-0000-0000-0000-000000000001"
  group  = "/subscriptions/${local.id}/resourceGroups/rg/providers/Microsoft.Network"
  subnet = "${local.group}/virtualNetworks/net/subnets/default"
  image  = "example.com/ocp-release:4.20.1-multi"
  pairs  = { team = "ml" }
}

resource "kaito_workspace" "preset" {
  name                = "preset"
  labels              = local.pairs
  annotations         = { "kaito.sh/runtime" = "transformers" }
  instance_type       = "Standard_NC24ads_A100_v4"
  label_selector      = local.pairs
  node_image_family   = "azurelinux"
  preset              = "phi-4"
  model_access_secret = "token"
  inference_config    = "settings"
  adapter {
    name               = "pulled"
    image              = "example.com/adapter:1"
    image_pull_secrets = ["pull"]
    strength           = "0.5"
  }
  adapter {
    name   = "mounted"
    volume = { persistentVolumeClaim = { claimName = "weights" } }
  }
  timeouts { create = "1s" }
}

resource "kaito_workspace" "partition" {
  name           = "partition"
  label_selector = local.pairs
  preset         = "phi-4"
  partition {
    mode    = "mig"
    profile = "1g.10gb"
  }
  timeouts { create = "1s" }
}

resource "kaito_workspace" "template" {
  name               = "template"
  instance_type      = "Standard_D4s_v5"
  label_selector     = local.pairs
  inference_template = { spec = { containers = [{ name = "model", image = "example.com/model:1" }] } }
  timeouts { create = "1s" }
}

resource "kaito_workspace" "tuning" {
  name           = "tuning"
  instance_type  = "Standard_NC24ads_A100_v4"
  label_selector = local.pairs
  tuning {
    preset              = "phi-4"
    model_access_secret = "token"
    method              = "qlora"
    config              = "training"
    input {
      name = "data"
      urls = ["https://example.com/data.parquet"]
    }
    output {
      image             = "example.com/adapter:1"
      image_push_secret = "push"
    }
  }
  timeouts { create = "1s" }
}

resource "karpenter_aks_node_class" "all" {
  name               = "aks"
  labels             = local.pairs
  annotations        = local.pairs
  image_family       = "AzureLinux"
  os_disk_size_gb    = 64
  max_pods           = 50
  vnet_subnet_id     = local.subnet
  gpu_mode           = "None"
  fips_mode          = "FIPS"
  encryption_at_host = true
  artifact_streaming = false
  tags               = local.pairs
  kubelet            = { cpuManagerPolicy = "static" }
  linux_os_config    = { transparentHugePageEnabled = "never" }
  lifecycle { waive = ["openshift-generated-class"] }
  local_dns = {
    mode             = "Preferred"
    kubeDNSOverrides = local.dns_zones
    vnetDNSOverrides = [merge(local.dns_zones[0], { forwardDestination = "VnetDNS" }), local.dns_zones[1]]
  }
  timeouts { create = "1s" }
}

locals {
  dns_zones = [for zone in [".", "cluster.local"] : {
    zone               = zone
    queryLogging       = "Error"
    protocol           = "PreferUDP"
    forwardDestination = "ClusterCoreDNS"
    forwardPolicy      = "Sequential"
    maxConcurrent      = 1000
    cacheDuration      = "1h"
    serveStaleDuration = "1h"
    serveStale         = "Immediate"
  }]
}

resource "karpenter_node_pool" "all" {
  name                     = "all"
  labels                   = local.pairs
  annotations              = local.pairs
  node_class               = "elsewhere"
  node_labels              = local.pairs
  node_annotations         = local.pairs
  expire_after             = "Never"
  termination_grace_period = "1h"
  limits                   = { cpu = 100, memory = "1000Gi", "nvidia.com/gpu" = 4 }
  weight                   = 10
  requirement {
    key        = "karpenter.azure.com/sku-family"
    values     = ["D", "E"]
    min_values = 2
  }
  requirement {
    key      = "karpenter.azure.com/sku-cpu"
    operator = "Gt"
    values   = [2]
  }
  taint {
    key    = "sku"
    value  = "gpu"
    effect = "NoSchedule"
  }
  startup_taint {
    key    = "starting"
    effect = "NoExecute"
  }
  disruption {
    consolidation_policy = "WhenEmpty"
    budget {
      nodes    = "0"
      reasons  = ["Drifted"]
      schedule = "0 9 * * 1-5"
      duration = "8h"
    }
  }
  timeouts { create = "1s" }
}

resource "karpenter_node_pool" "fixed" {
  name       = "fixed"
  node_class = "elsewhere"
  replicas   = 2
  requirement {
    key      = "kubernetes.io/arch"
    operator = "Exists"
  }
  timeouts { create = "1s" }
}

resource "openshift_azure_node_class" "all" {
  name             = "openshift"
  labels           = local.pairs
  annotations      = local.pairs
  os_disk_size_gib = 64
  vnet_subnet_id   = local.subnet
  tags             = local.pairs
  host_encryption  = "Enabled"
  version          = "4.20.1"
  kubelet          = { maxPods = 100 }
  timeouts { create = "1s" }
}

resource "openshift_azure_node_class" "bare" {
  name = "bare"
  timeouts { create = "1s" }
}

resource "hypershift_hosted_cluster" "all" {
  name                       = "all"
  namespace                  = "default"
  labels                     = local.pairs
  annotations                = local.pairs
  release_image              = local.image
  channel                    = "stable-4.20"
  infra_id                   = "all-1234"
  issuer_url                 = "https://example.com/issuer"
  pull_secret                = "pull"
  ssh_key_secret             = "ssh"
  signing_key_secret         = "signing"
  etcd_encryption_key_secret = "etcd"
  etcd_storage_class         = "managed-csi"
  fips                       = true
  base_domain                = "example.com"
  public_zone_id             = "${local.group}/dnszones/example.com"
  private_zone_id            = "${local.group}/privateDnsZones/all.example.com"
  machine_networks           = ["10.0.0.0/16"]
  configuration              = { proxy = { noProxy = "example.com" } }
  subscription_id            = local.id
  tenant_id                  = local.id
  location                   = "eastus"
  resource_group_name        = "rg"
  vnet_id                    = "${local.group}/virtualNetworks/net"
  subnet_id                  = local.subnet
  security_group_id          = "${local.group}/networkSecurityGroups/nsg"
  topology                   = "PublicAndPrivate"
  private                    = { type = "PrivateLink", privateLink = { natSubnetID = local.subnet } }
  workload_identities {
    cloud_provider         = local.id
    control_plane_operator = local.id
    disk                   = local.id
    file                   = local.id
    image_registry         = local.id
    ingress                = local.id
    network                = local.id
    node_pool_management   = local.id
  }
  auto_node {
    client_id = local.id
  }
  timeouts { create = "1s" }
}

resource "hypershift_node_pool" "all" {
  name                             = "all"
  namespace                        = "default"
  labels                           = local.pairs
  annotations                      = local.pairs
  cluster_name                     = "elsewhere"
  release_image                    = local.image
  auto_repair                      = true
  vm_size                          = "Standard_D4s_v5"
  subnet_id                        = local.subnet
  availability_zone                = "1"
  image_type                       = "ImageID"
  image_id                         = "/subscriptions/${local.id}/resourceGroups/rg/providers/Microsoft.Compute/images/rhcos"
  encryption_at_host               = "Disabled"
  diagnostics_storage_account_type = "Managed"
  node_labels                      = local.pairs
  auto_scaling {
    min = 1
    max = 3
  }
  taint {
    key    = "sku"
    effect = "NoSchedule"
  }
  timeouts { create = "1s" }
}

resource "hypershift_node_pool" "fixed" {
  name          = "fixed"
  namespace     = "default"
  cluster_name  = "elsewhere"
  release_image = local.image
  replicas      = 2
  vm_size       = "Standard_D4s_v5"
  subnet_id     = local.subnet
  timeouts { create = "1s" }
}
