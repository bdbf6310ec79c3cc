#!/usr/bin/env bash
# The published charts: each installs, plans empty, upgrades, shows and repairs drift, and
# uninstalls. The helm on the PATH does the work.
# shellcheck source=scripts/full/common.sh
source "$REPOSITORY/scripts/full/common.sh"

export HULLFORM_CHART_MIRROR=$CHART_MIRROR

# has LOG TEXT...: each text is in the output that `quietly` kept.
has() {
  local log=$top/$1.log text
  shift
  for text in "$@"; do
    grep -qF -- "$text" "$log" || { tail -n 80 "$log" >&2 && fail "no '$text' in $log"; }
  done
}

converged() {
  quietly "$1" hullform plan -detailed-exitcode "${@:2}"
  quietly "$1-drift" hullform drift "${@:2}"
  has "$1-drift" "No drift in"
  ! grep -q 'warning\|not checked' "$top/$1.log" "$top/$1-drift.log" || fail "$1 leaves doubts"
}

# rehearse STACK EDIT FINDING...: EDIT is a function that tampers with the stack's releases.
rehearse() {
  local stack=$1 edit=$2 status=0
  local old=(-var="stack=$stack" -var=upgraded=false) new=(-var="stack=$stack" -var=upgraded=true)
  shift 2

  step "$stack: install"
  quietly "$stack-install" hullform apply -auto-approve "${old[@]}"
  hullform kubeconfig azurerm_kubernetes_cluster.main "${old[@]}" >"$KUBECONFIG"
  converged "$stack-installed" "${old[@]}"

  step "$stack: upgrade"
  quietly "$stack-upgrade" hullform apply -auto-approve "${new[@]}"
  has "$stack-upgrade" "~ CustomResourceDefinition" "~ Deployment"
  (($(wc -l <"$top/$stack-upgrade.log") < 500)) || fail "the upgrade's plan is too long to review"
  converged "$stack-upgraded" "${new[@]}"

  step "$stack: drift"
  quietly "$stack-edit" "$edit"
  hullform drift "${new[@]}" >"$top/$stack-drifted.log" 2>&1 || status=$?
  ((status == 2)) || fail "drift exited with $status"
  has "$stack-drifted" "$@"
  quietly "$stack-repair" hullform apply -auto-approve "${new[@]}"
  converged "$stack-repaired" "${new[@]}"

  step "$stack: uninstall"
  quietly "$stack-uninstall" hullform apply -auto-approve -var=stack=none -var=upgraded=true
  [[ -z $(helm list --all-namespaces --short) ]] || fail "a release is left"
  kubectl get crd -o name >"$top/$stack-crds.log"
}

edit_kaito() {
  kubectl -n kaito scale deployment -l app.kubernetes.io/name=workspace --replicas=0
  kubectl -n gpu-provisioner delete serviceaccount gpu-provisioner
}

edit_karpenter() {
  kubectl -n kube-system set image deployment/karpenter controller=edited
  kubectl delete crd nodepools.karpenter.sh
}

edit_gpu_operator() {
  kubectl patch clusterpolicy cluster-policy --type=merge -p '{"spec":{"driver":{"version":"1"}}}'
  kubectl -n gpu-operator delete deployment gpu-operator
}

start_sandbox charts
use_sandbox charts
export KUBECONFIG=$top/kubeconfig
cp -r "$REPOSITORY/scripts/full/charts" configuration
cp -r "$REPOSITORY/examples/karpenter/modules/karpenter" configuration/
cd configuration
step "$(helm version --short)"

rehearse kaito edit_kaito "spec.replicas = 1 -> 0" "- ServiceAccount gpu-provisioner"
has kaito-crds nodeclaims.karpenter.sh
! grep -q workspaces.kaito.sh "$top/kaito-crds.log" || fail "a templated CRD is left"

rehearse karpenter edit_karpenter '-> "edited"' "- CustomResourceDefinition nodepools.karpenter.sh"
has karpenter-upgrade "+ CustomResourceDefinition nodeoverlays.karpenter.sh"
has karpenter-crds nodepools.karpenter.sh nodeoverlays.karpenter.sh

rehearse gpu-operator edit_gpu_operator "~ ClusterPolicy cluster-policy" "- Deployment gpu-operator"
has gpu-operator-crds clusterpolicies.nvidia.com nodefeatures.nfd.k8s-sigs.io
step "done"
