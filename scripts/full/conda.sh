# shellcheck shell=bash

# from_conda PREFIX PACKAGE...: installs them from conda-forge, unless that has been done.
from_conda() {
  local conda
  [[ ! -e $1/complete ]] || return 0
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "$2 comes from conda-forge: install micromamba" >&2 && exit 1; }
  rm -rf "$1"
  "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
  touch "$1/complete"
}
