#!/usr/bin/env bash
# Hullform and azurerm apply the same files, each in a sandbox of its own, and must agree.
# shellcheck source=scripts/full/common.sh
source "$REPOSITORY/scripts/full/common.sh"
readonly here=$REPOSITORY/scripts/full

export TF_CLI_CONFIG_FILE=$top/tofurc TF_IN_AUTOMATION=1 NO_COLOR=1 PYTHONDONTWRITEBYTECODE=1
echo "provider_installation { filesystem_mirror { path = \"$PROVIDER_MIRROR\" } }" >tofurc

# lifecycle TOOL: creates, updates and destroys, with a snapshot of the sandbox after each.
lifecycle() {
  local tool=$1 round revised
  run() { quietly "$tool-$1" "$tool" -chdir="$tool" "${@:2}" -no-color -parallelism=30; }
  snapshot() { hullform sandbox show >"$tool-$1.json" && step "$tool: $1"; }

  start_sandbox "$tool"
  use_sandbox "$tool"
  quietly "$tool-set" hullform sandbox set -hollow-clusters=true
  cp -r "$here/given" "$tool-given"
  quietly "$tool-given" hullform -chdir="$tool-given" apply -auto-approve
  snapshot given

  cp -r "$here/parity" "$tool"
  quietly "$tool-init" "$tool" -chdir="$tool" init
  for round in created revised; do
    [[ $round == revised ]] && revised=true || revised=false
    run "$round" apply -auto-approve -var=revised=$revised
    snapshot $round
    "$tool" -chdir="$tool" show -json >"$tool-$round-state.json"
    [[ $tool == tofu ]] || run "$round-plan" plan -detailed-exitcode -var=revised=$revised
  done
  run destroyed destroy -auto-approve -var=revised=true
  snapshot destroyed
}

lifecycle hullform &
ours=$!
lifecycle tofu &
theirs=$!
failed=0
wait $ours || failed=1
wait $theirs || failed=1
((failed == 0)) || fail "there is nothing to compare"

tofu -chdir=tofu providers schema -json >schemas.json
python "$here/coverage.py" "$REPOSITORY/schemas/azure" "$here/parity" || failed=1
python "$here/compare.py" "$top" || failed=1
exit $failed
