"""The configurations that are measured. `core` and `config_maps` are plain Terraform."""

import json

REVISION = 'variable "revision" {\n  type    = number\n  default = 1\n}\n'
BLOCKS_IN_A_LAYER = 25
KEYS_OF_A_GROUP = 5


def core(instances: int) -> str:
    """Layers of `terraform_data`, in which every fourth block has `for_each`.

    A block reads two of the layer before, through a value that a plan knows and one that it does not.
    """
    blocks = [
        REVISION,
        """locals {
  env     = "bench"
  regions = ["eastus", "westeurope", "japaneast"]
  tags    = { env = local.env, revision = tostring(var.revision) }
}
""",
    ]
    made: list[str] = []
    while instances:
        depth, slot = divmod(len(made), BLOCKS_IN_A_LAYER)
        if slot == 0:
            blocks.append(f'locals {{\n  layer{depth} = format("%s-l%03d", local.env, {depth})\n}}\n')
        below = made[(depth - 1) * BLOCKS_IN_A_LAYER :] if depth else []
        parents = [below[at % BLOCKS_IN_A_LAYER] for at in (slot, slot * 7 + 1) if below]
        is_group = slot % 4 == 3 and instances >= KEYS_OF_A_GROUP
        each = f'  for_each = toset([for k in range({KEYS_OF_A_GROUP}) : "k${{k}}"])\n\n'
        key = "each.key" if is_group else '"one"'
        blocks.append(f"""resource "terraform_data" "n{depth}_{slot}" {{
{each if is_group else ""}  input = {{
    name    = join("-", [local.layer{depth}, "{slot}", {key}])
    region  = element(local.regions, {slot})
    digest  = substr(sha256({parents[0] + ".input.name" if parents else "local.env"}), 0, 12)
    tags    = merge(local.tags, {{ slot = upper("s{slot}") }})
    parents = [{", ".join(parent + ".id" for parent in parents)}]
  }}
}}
""")
        made.append(f"terraform_data.n{depth}_{slot}" + ('["k0"]' if is_group else ""))
        instances -= KEYS_OF_A_GROUP if is_group else 1
    return "\n".join([*blocks, f'output "last" {{\n  value = {made[-1]}.output.name\n}}\n'])


def indexed(instances: int) -> dict[str, str]:
    return {
        "main.tf": f"""
resource "terraform_data" "first" {{
  for_each = {{ for pair in setproduct(range({instances // 100}), range(100)) : join("-", pair) => pair }}
  input    = each.value
}}
resource "terraform_data" "second" {{
  for_each = terraform_data.first
  input    = terraform_data.first[each.key].id
}}
"""
    }


def modules(instances: int) -> dict[str, str]:
    return {
        "main.tf": f"""
module "first" {{
  source = "./part"
  count  = {instances}
  name   = "part-${{count.index}}"
}}
module "second" {{
  source = "./part"
  count  = {instances}
  name   = module.first[count.index].id
}}
""",
        "part/main.tf": """
variable "name" { type = string }
resource "terraform_data" "a" { input = var.name }
resource "terraform_data" "b" { input = terraform_data.a.id }
output "id" { value = terraform_data.b.id }
""",
    }


def chain(length: int) -> dict[str, str]:
    links = (
        f'resource "terraform_data" "n{at}" {{ input = terraform_data.n{at - 1}.id }}\n'
        for at in range(1, length)
    )
    return {"main.tf": 'resource "terraform_data" "n0" {}\n' + "".join(links)}


def large_map(keys: int) -> dict[str, str]:
    entries = (f'  key{at} = {{ size = {at}, zone = "z{at % 3}" }}\n' for at in range(keys))
    return {
        "main.tf": """
variable "pools" { type = map(object({ size = number, zone = string })) }
resource "terraform_data" "pool" {
  for_each = var.pools
  input    = var.pools[each.key].size
}
""",
        "terraform.tfvars": f"pools = {{\n{''.join(entries)}}}\n",
    }


def config_maps(count: int) -> str:
    head = """terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

variable "config_path" {
  type = string
}

variable "namespace" {
  type    = string
  default = "default"
}

provider "kubernetes" {
  config_path = var.config_path
}
"""
    blocks = (
        f"""resource "kubernetes_manifest" "cm{at}" {{
  manifest = {{
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata = {{
      name      = "bench-{at}"
      namespace = var.namespace
      labels    = {{ app = "bench" }}
    }}
    data = {{
      index    = "{at}"
      revision = tostring(var.revision)
    }}
  }}
}}
"""
        for at in range(count)
    )
    return "\n".join([head, REVISION, *blocks])


def config_maps_for_kubectl(count: int) -> str:
    items = [
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": f"bench-{at}", "labels": {"app": "bench"}},
            "data": {"index": str(at), "revision": "1"},
        }
        for at in range(count)
    ]
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def releases(count: int) -> dict[str, str]:
    return {
        "main.tf": f"""
variable "config_path" {{ type = string }}
provider "kubernetes" {{ config_path = var.config_path }}
resource "helm_release" "app" {{
  count = {count}
  name  = "app-${{count.index}}"
  chart = "./chart"
}}
""",
        "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
        "chart/templates/settings.yaml": """{{- range until 10 }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: "{{ $.Release.Name }}-{{ . }}" }
data: { index: "{{ . }}" }
{{- end }}
""",
    }


CLUSTER = """
resource "azurerm_resource_group" "main" {
  name     = "bench"
  location = "eastus"
}
resource "azurerm_kubernetes_cluster" "main" {
  name                = "bench"
  resource_group_name = azurerm_resource_group.main.name
  location            = "eastus"
  dns_prefix          = "bench"
  identity { type = "SystemAssigned" }
  default_node_pool {
    name    = "system"
    vm_size = "Standard_D4s_v5"
  }
}
"""

STACK = """
variable "name" { type = string }
resource "azurerm_resource_group" "main" {
  name     = var.name
  location = "eastus"
}
resource "azurerm_virtual_network" "main" {
  name                = var.name
  resource_group_name = azurerm_resource_group.main.name
  location            = "eastus"
  address_space       = ["10.1.0.0/16"]
}
resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = azurerm_resource_group.main.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.1.0.0/20"]
}
resource "azurerm_kubernetes_cluster" "main" {
  name                      = var.name
  resource_group_name       = azurerm_resource_group.main.name
  location                  = "eastus"
  dns_prefix                = var.name
  oidc_issuer_enabled       = true
  workload_identity_enabled = true
  identity { type = "SystemAssigned" }
  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D4s_v5"
    vnet_subnet_id = azurerm_subnet.nodes.id
  }
}
resource "azurerm_kubernetes_cluster_node_pool" "gpu" {
  name                  = "gpu"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = "Standard_NC24ads_A100_v4"
  node_count            = 1
  vnet_subnet_id        = azurerm_subnet.nodes.id
}
resource "azurerm_user_assigned_identity" "app" {
  name                = var.name
  resource_group_name = azurerm_resource_group.main.name
  location            = "eastus"
}
resource "azurerm_role_assignment" "app" {
  scope                = azurerm_kubernetes_cluster.main.id
  role_definition_name = "Contributor"
  principal_id         = azurerm_user_assigned_identity.app.principal_id
  principal_type       = "ServicePrincipal"
}
resource "azurerm_federated_identity_credential" "app" {
  name      = "app"
  parent_id = azurerm_user_assigned_identity.app.id
  issuer    = azurerm_kubernetes_cluster.main.oidc_issuer_url
  subject   = "system:serviceaccount:default:app"
  audience  = ["api://AzureADTokenExchange"]
}
"""


def stacks(count: int) -> dict[str, str]:
    call = f'module "stack" {{\n source = "./stack"\n count = {count}\n name = "gpu${{count.index}}"\n}}\n'
    return {"main.tf": call, "stack/main.tf": STACK}
