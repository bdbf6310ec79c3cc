#!/usr/bin/env bash
# Hullform and OpenTofu format the same files, and must write the same bytes.
# shellcheck source=scripts/full/common.sh
source "$REPOSITORY/scripts/full/common.sh"

python3 "$REPOSITORY/scripts/full/compare_layouts.py" \
  "$REPOSITORY"/{examples,scripts,tests} ${FMT_CORPUS:+"$FMT_CORPUS"}
