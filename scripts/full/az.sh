#!/usr/bin/env bash
# The real az does what the guides do, and then looks at what Hullform made.
# shellcheck source=scripts/full/common.sh
source "$REPOSITORY/scripts/full/common.sh"

start_sandbox az
use_sandbox az
export AZURE_CORE_ONLY_SHOW_ERRORS=true AZURE_CORE_OUTPUT=none AZURE_CORE_CHECK_VERSION=false
az login --service-principal -u "$ARM_CLIENT_ID" -p "$ARM_CLIENT_SECRET" -t "$ARM_TENANT_ID"

# get QUERY COMMAND...
get() {
  az "${@:2}" --query "$1" --output tsv | paste -sd ' ' | tr '\t' ' '
}

# expect VALUE QUERY COMMAND...
expect() {
  local actual
  actual=$(get "${@:2}")
  [[ $actual == "$1" ]] || fail "az ${*:3}: $2 is '$actual', not '$1'"
}

# refused TEXT COMMAND...
refused() {
  local output
  if output=$(az "${@:2}" 2>&1); then fail "az ${*:2} succeeded"; fi
  [[ $output == *"$1"* ]] || fail "az ${*:2} did not say '$1': $output"
}

kaito_by_hand() {
  local cluster=(--resource-group by-hand --name models) identity=(--resource-group by-hand --name robot)
  az group create --name by-hand --location eastus
  az aks create "${cluster[@]}" --enable-managed-identity --generate-ssh-keys \
    --enable-oidc-issuer --enable-workload-identity
  az aks get-credentials "${cluster[@]}"
  [[ $(kubectl get nodes -o name | wc -l) == 3 ]] || fail "kubectl does not see three nodes"

  local scope principal issuer
  az identity create "${identity[@]}"
  scope=/subscriptions/$(get id account show)/resourceGroups/by-hand
  scope+=/providers/Microsoft.ContainerService/managedClusters/models
  principal=$(get principalId identity show "${identity[@]}")
  az role assignment create --assignee "$principal" --role Contributor --scope "$scope"
  expect "$principal" '[].principalId' role assignment list --scope "$scope"

  issuer=$(get oidcIssuerProfile.issuerUrl aks show "${cluster[@]}")
  expect "$issuer" issuer identity federated-credential create --name provisioner \
    --resource-group by-hand --identity-name robot --issuer "$issuer" \
    --subject system:serviceaccount:gpu-provisioner:gpu-provisioner \
    --audience api://AzureADTokenExchange
  az identity delete "${identity[@]}"
  az group delete --name by-hand --yes
  expect false @ group exists --name by-hand
}

what_hullform_made() {
  local cluster=(--resource-group kaito-rg --name kaito-cluster) scope issuer identity principal
  quietly new hullform new kaito kaito
  quietly apply hullform -chdir=kaito apply -auto-approve
  expect "Succeeded true" '[provisioningState, securityProfile.workloadIdentity.enabled]' \
    aks show "${cluster[@]}"
  expect Standard_NC24ads_A100_v4 "[?mode=='User'].vmSize" \
    aks nodepool list --resource-group kaito-rg --cluster-name kaito-cluster
  expect 24 "[?name.value=='StandardNCADSA100v4Family'].currentValue" vm list-usage --location eastus
  expect StandardNCADSA100v4Family '[].family' vm list-skus --location eastus --size Standard_NC24ads

  read -r scope issuer <<<"$(get '[id, oidcIssuerProfile.issuerUrl]' aks show "${cluster[@]}")"
  read -r identity principal <<<"$(get '[].[name, principalId]' identity list --resource-group kaito-rg)"
  expect "Contributor $principal" '[].[roleDefinitionName, principalId]' \
    role assignment list --scope "$scope"
  expect "$issuer" '[].issuer' \
    identity federated-credential list --resource-group kaito-rg --identity-name "$identity"
  expect aks-subnet '[].subnets[].name' network vnet list \
    --resource-group "$(get nodeResourceGroup aks show "${cluster[@]}")"

  # And the other way round: Hullform sees what az changes.
  az group update --name kaito-rg --tags changed=by-az
  local status=0
  hullform -chdir=kaito plan -detailed-exitcode >plan.log 2>&1 || status=$?
  if ((status != 2)) || ! grep -q by-az plan.log; then fail "the plan missed az's change"; fi
  quietly destroy hullform -chdir=kaito destroy -auto-approve
  expect "" '[].name' group list
}

# NAP needs no feature flag any more. This one is for running it beside the cluster autoscaler.
register_a_feature() {
  local feature=(--namespace Microsoft.ContainerService --name AllowClusterAutoscalerAndNAP)
  az feature register "${feature[@]}"
  expect Registered properties.state feature show "${feature[@]}"
  az provider register --namespace Microsoft.ContainerService --wait
}

nap_on_a_new_cluster() {
  expect "Auto cilium" '[nodeProvisioningProfile.mode, networkProfile.networkDataplane]' \
    aks create --resource-group nap --name new --generate-ssh-keys --node-provisioning-mode Auto \
    --network-plugin azure --network-plugin-mode overlay --network-dataplane cilium
}

# AKS sends no Retry-After, so az would sleep for 30 s in each of these. `wait` can be told not to.
nap_on_an_existing_cluster() {
  local cluster=(--resource-group nap --name old)
  local pool=(--resource-group nap --cluster-name old --name work)
  change_cluster() { az aks "$@" "${cluster[@]}" --no-wait && az aks wait "${cluster[@]}" --updated --interval 1; }
  change_pool() { az aks nodepool "$@" "${pool[@]}" --no-wait && az aks nodepool wait "${pool[@]}" --updated --interval 1; }

  change_cluster create --generate-ssh-keys --network-plugin azure
  change_pool add --enable-cluster-autoscaler --min-count 1 --max-count 3
  refused "overlay first" aks update "${cluster[@]}" --network-plugin-mode overlay --network-dataplane cilium
  change_cluster update --network-plugin-mode overlay
  change_cluster update --network-dataplane cilium
  refused "autoscaler must be off" aks update "${cluster[@]}" --node-provisioning-mode Auto
  change_pool update --disable-cluster-autoscaler
  change_cluster update --node-provisioning-mode Auto
  change_pool scale --node-count 0
  expect 0 count aks nodepool show "${pool[@]}"
  az aks nodepool delete "${pool[@]}"
  expect "Auto nodepool1" '[nodeProvisioningProfile.mode, agentPoolProfiles[].name][]' \
    aks show "${cluster[@]}"
}

a_pool_for_the_gpu_operator() {
  expect "None true" '[gpuProfile.driver, nodeLabels."nvidia.com/gpu"]' \
    aks nodepool add --resource-group nap --cluster-name new --name gpu \
    --node-vm-size Standard_NV36ads_A10_v5 --gpu-driver None --labels nvidia.com/gpu=true \
    --node-taints sku=gpu:NoSchedule --enable-cluster-autoscaler --node-count 0 --min-count 0 --max-count 2
}

step "KAITO's guide"
kaito_by_hand
step "What Hullform made"
what_hullform_made
quietly set hullform sandbox set -hollow-clusters=true
az group create --name nap --location westeurope
step "NAP on an existing cluster"
nap_on_an_existing_cluster
step "NAP on a new cluster"
nap_on_a_new_cluster
step "A feature"
register_a_feature
step "A pool for the GPU Operator"
a_pool_for_the_gpu_operator
step "Done"
