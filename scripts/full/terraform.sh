#!/usr/bin/env bash
# OpenTofu and its real providers build two stacks. Hullform adopts their states, and finds nothing to do.
# shellcheck source=scripts/full/common.sh
source "$REPOSITORY/scripts/full/common.sh"
readonly here=$REPOSITORY/scripts/full

export TF_CLI_CONFIG_FILE=$top/tofurc TF_IN_AUTOMATION=1 NO_COLOR=1
cat >tofurc <<END
provider_installation {
  filesystem_mirror { path = "$PROVIDER_MIRROR" }
  filesystem_mirror { path = "$OTHER_PROVIDERS" }
}
END
start_sandbox terraform
use_sandbox terraform

# What it holds, and each operation so far. Reads are only counted.
subscription() {
  hullform sandbox show | grep -v '^  "requests":'
}

# adopt FOLDER [FIRST_TARGET]
adopt() {
  run() { quietly "$1" "$2" -chdir="$folder" "${@:3}"; }
  local folder=$1
  cp -r "$here/$folder" "$folder"
  run "$folder-init" tofu init
  [[ -z ${2:-} ]] || run "$folder-first" tofu apply -auto-approve -target="$2"
  run "$folder-tofu" tofu apply -auto-approve -parallelism=30
  step "OpenTofu has applied $folder/"
  cp "$folder/terraform.tfstate" "$folder.tfstate"
  subscription >"$folder-before.json"

  if hullform -chdir="$folder" plan >"$folder-advice.log" 2>&1; then fail "it planned over Terraform's state"; fi
  grep -q import-terraform "$folder-advice.log" || fail "it gave no advice"
  run "$folder-import" hullform state import-terraform terraform.tfstate
  if grep 'Left out' "$folder-import.log"; then fail "objects were left out"; fi
  for round in inherited recorded; do
    run "$folder-$round-plan" hullform plan -detailed-exitcode
    run "$folder-$round-drift" hullform drift
    run "$folder-$round-apply" hullform apply -auto-approve
  done
  cmp "$folder/terraform.tfstate" "$folder.tfstate" || fail "Terraform's state was changed"
  subscription | diff - "$folder-before.json" || fail "Azure was changed"
  step "Hullform has adopted $folder/"
}

adopt adopted azurerm_kubernetes_cluster.main
quietly revise hullform -chdir=adopted apply -auto-approve -var=greeting=revised
grep -q '0 added, 5 changed, 0 destroyed' revise.log || fail "the update was not as expected"
quietly revised-plan hullform -chdir=adopted plan -detailed-exitcode -var=greeting=revised
quietly adopted-destroy hullform -chdir=adopted destroy -auto-approve

quietly set hullform sandbox set -hollow-clusters=true
cp -r "$here/given" given
quietly given hullform -chdir=given apply -auto-approve
adopt parity
quietly parity-destroy hullform -chdir=parity destroy -auto-approve
step "Done"
