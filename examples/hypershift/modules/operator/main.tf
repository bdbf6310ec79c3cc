# The HyperShift operator: every object that `hypershift install render` prints.

data "kubectl_file_documents" "rendered" {
  content = file(var.manifests_file)
}

locals {
  manifests   = data.kubectl_file_documents.rendered.manifests
  deployments = toset([for path in keys(local.manifests) : path if can(regex("^/apis/apps/v1/namespaces/[^/]+/deployments/", path))])
}

resource "kubectl_manifest" "supporting" {
  for_each = setsubtract(keys(local.manifests), local.deployments)

  yaml_body = local.manifests[each.key]
}

# Last in and first out, so that the operator never runs without its CRDs and its rights.
resource "kubectl_manifest" "deployment" {
  for_each = local.deployments

  yaml_body  = local.manifests[each.key]
  depends_on = [kubectl_manifest.supporting]
}
