#!/usr/bin/env bash
# The real az, helm and kubectl follow KAITO's guide. Hullform then writes the configuration.
# shellcheck source=scripts/full/common.sh
source "$REPOSITORY/scripts/full/common.sh"

start_sandbox generate
use_sandbox generate
export AZURE_CORE_ONLY_SHOW_ERRORS=true AZURE_CORE_OUTPUT=tsv AZURE_CORE_CHECK_VERSION=false
export KUBECONFIG=$top/kubeconfig HULLFORM_CHART_MIRROR=$CHART_MIRROR NO_COLOR=1
quietly login az login --service-principal -u "$ARM_CLIENT_ID" -p "$ARM_CLIENT_SECRET" -t "$ARM_TENANT_ID"

step "az"
group=$(az group create --name kaito-rg --location eastus --query id)
facts=$(az aks create --resource-group kaito-rg --name kaito --generate-ssh-keys \
  --enable-managed-identity --enable-oidc-issuer --enable-workload-identity \
  --query '[[id, oidcIssuerProfile.issuerUrl, nodeResourceGroup]]')
read -r cluster issuer node_group <<<"$facts"
az aks get-credentials --resource-group kaito-rg --name kaito --file "$KUBECONFIG"
[[ -s $KUBECONFIG ]] || fail "az wrote no kubeconfig"
facts=$(az identity create --resource-group kaito-rg --name provisioner --query '[[id, principalId, clientId]]')
read -r identity principal client <<<"$facts"
role=$(az role assignment create --assignee "$principal" --role Contributor --scope "$cluster" --query id)
credential=$(az identity federated-credential create --name provisioner --resource-group kaito-rg \
  --identity-name provisioner --issuer "$issuer" --audience api://AzureADTokenExchange \
  --subject system:serviceaccount:gpu-provisioner:gpu-provisioner --query id)

step "helm and kubectl"
cat >values.yaml <<END
controller:
  env:
    - {name: ARM_SUBSCRIPTION_ID, value: $ARM_SUBSCRIPTION_ID}
    - {name: LOCATION, value: eastus}
    - {name: AZURE_CLUSTER_NAME, value: kaito}
    - {name: AZURE_NODE_RESOURCE_GROUP, value: $node_group}
    - {name: ARM_RESOURCE_GROUP, value: kaito-rg}
    - {name: LEADER_ELECT, value: "false"}
workloadIdentity: {clientId: $client, tenantId: $ARM_TENANT_ID}
END
quietly workspace helm install kaito-workspace "$CHART_MIRROR/workspace-0.12.0.tgz" \
  --namespace kaito-workspace --create-namespace --set clusterName=kaito --wait
quietly provisioner helm install gpu-provisioner "$CHART_MIRROR/gpu-provisioner-0.4.2.tgz" \
  --namespace gpu-provisioner --create-namespace --values values.yaml \
  --set settings.azure.clusterName=kaito --wait
quietly phi kubectl apply -f - <<END
apiVersion: kaito.sh/v1beta1
kind: Workspace
metadata: {name: phi}
resource:
  instanceType: Standard_NC24ads_A100_v4
  labelSelector: {matchLabels: {apps: phi}}
inference:
  preset: {name: phi-4-mini-instruct}
END
quietly ready kubectl wait workspace/phi --for=condition=WorkspaceSucceeded --timeout=120s

step "hullform"
mkdir adopted && cd adopted
echo 'provider "kubernetes" { cluster_id = azurerm_kubernetes_cluster.main.id }' >main.tf
printf 'import {\n  to = %s\n  id = "%s"\n}\n' >>main.tf \
  azurerm_resource_group.main "$group" \
  azurerm_kubernetes_cluster.main "$cluster" \
  azurerm_user_assigned_identity.provisioner "$identity" \
  azurerm_role_assignment.provisioner "$role" \
  azurerm_federated_identity_credential.provisioner "$credential" \
  helm_release.kaito kaito-workspace/kaito-workspace \
  helm_release.provisioner gpu-provisioner/gpu-provisioner \
  kaito_workspace.phi default/phi
quietly plan hullform plan -generate-config-out=generated.tf
grep -q '8 to import, 0 to add, 0 to change, 0 to destroy' "$top/plan.log" ||
  fail "the first plan is more than imports"
if grep /subscriptions/ generated.tf; then fail "an ID is written where a reference should be"; fi
quietly fmt hullform fmt -check generated.tf
quietly apply hullform apply -auto-approve
quietly second-plan hullform plan -detailed-exitcode
quietly drift hullform drift
quietly destroy hullform destroy -auto-approve
[[ -z $(az group list --query '[].name') ]] || fail "destroy left a resource group"
step "Done"
