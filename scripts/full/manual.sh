#!/usr/bin/env bash
# The commands of the manual's guides and of the examples' READMEs, as a reader would run them.
# shellcheck source=scripts/full/common.sh
source "$REPOSITORY/scripts/full/common.sh"

# run_page PAGE [EXAMPLE]: in a new folder, which has the example if one is named.
run_page() {
  local folder
  step "$1"
  folder=$(mktemp -d "$top/page.XXXX")/work
  mkdir "$folder"
  [[ -z ${2:-} ]] || hullform new "$2" "$folder" >/dev/null
  env --chdir="$folder" python3 "$REPOSITORY/scripts/full/run_page.py" "$REPOSITORY/$1"
}

run_page docs/first-run.md
run_page docs/sandbox.md
for page in "$REPOSITORY"/docs/platforms/*.md; do
  run_page "${page#"$REPOSITORY"/}"
done
for example in "$REPOSITORY"/examples/*; do
  run_page "examples/${example##*/}/README.md" "${example##*/}"
done

# With no rehearsal on, the sandbox's Azure passes for a real one.
start_sandbox azure
use_sandbox azure
unset HULLFORM_SANDBOX
HULLFORM_PRICES_URL=off run_page docs/real-azure.md
