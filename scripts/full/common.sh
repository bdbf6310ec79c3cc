#!/usr/bin/env bash
# Shared by the checks, which scripts/test-full starts in an empty folder and a new namespace.
set -euo pipefail
shopt -s inherit_errexit

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

[[ $(ip -oneline link | wc -l) == 1 ]] || fail "this runs only through scripts/test-full"
ip link set lo up

readonly top=$PWD

stop_sandboxes() {
  local box
  for box in "$top"/*.sandbox; do hullform sandbox down -dir="$box" 2>/dev/null; done
}
trap stop_sandboxes EXIT

step() {
  echo "[$SECONDS s] $*"
}

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
  local log=$top/$1.log
  shift
  "$@" >"$log" 2>&1 || { tail -n 60 "$log" >&2 && fail "$*"; }
}

start_sandbox() {
  quietly "$1-up" hullform sandbox up -dir="$top/$1.sandbox"
}

use_sandbox() {
  local exports
  exports=$(hullform sandbox env -dir="$top/$1.sandbox")
  eval "$exports"
}
