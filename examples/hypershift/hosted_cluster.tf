# There is no depends_on. Hullform finds that the cluster needs the operator, and the credentials and
# roles of every client ID below. `hullform graph` shows those edges.
resource "hypershift_hosted_cluster" "main" {
  name          = var.name
  namespace     = local.namespace
  infra_id      = random_id.infra.hex
  release_image = var.release_image
  issuer_url    = var.issuer_url

  # On deletion, it first removes the load balancers and disks that its workloads had Azure make.
  annotations = { "hypershift.openshift.io/cleanup-cloud-resources" = "true" }

  pull_secret                = kubernetes_secret_v1.pull_secret.metadata[0].name
  signing_key_secret         = kubernetes_secret_v1.signing_key.metadata[0].name
  ssh_key_secret             = kubernetes_secret_v1.ssh_key.metadata[0].name
  etcd_encryption_key_secret = kubernetes_secret_v1.etcd_key.metadata[0].name

  base_domain     = var.base_domain
  public_zone_id  = module.infrastructure.public_zone_id
  private_zone_id = module.infrastructure.private_zone_id

  subscription_id     = data.azurerm_client_config.current.subscription_id
  tenant_id           = data.azurerm_client_config.current.tenant_id
  location            = var.location
  resource_group_name = module.infrastructure.resource_group_name
  vnet_id             = module.infrastructure.vnet_id
  subnet_id           = module.infrastructure.subnet_id
  security_group_id   = module.infrastructure.security_group_id

  workload_identities {
    cloud_provider         = module.iam.client_ids["cloud-provider"]
    control_plane_operator = module.iam.client_ids["control-plane-operator"]
    disk                   = module.iam.client_ids["disk"]
    file                   = module.iam.client_ids["file"]
    image_registry         = module.iam.client_ids["image-registry"]
    ingress                = module.iam.client_ids["ingress"]
    network                = module.iam.client_ids["network"]
    node_pool_management   = module.iam.client_ids["node-pool-mgmt"]
  }

  auto_node {
    client_id = module.iam.client_ids["karpenter"]
  }
}

# The fixed workers, which Cluster API manages. Karpenter's nodes come on top.
resource "hypershift_node_pool" "workers" {
  name          = var.name
  namespace     = local.namespace
  cluster_name  = hypershift_hosted_cluster.main.name
  release_image = var.release_image
  replicas      = var.worker_count

  vm_size                          = var.vm_size
  subnet_id                        = module.infrastructure.subnet_id
  diagnostics_storage_account_type = "Managed"
}
