"""Runs the `sh` blocks of a page of the manual, in one shell and in the current folder.

A block whose fence is `sh real` needs what only a real user has, and is left out.
"""

import re
import subprocess
import sys
from pathlib import Path

# Where a reader would type `yes`, the function passes -auto-approve.
PRELUDE = """
set -euo pipefail
hullform() {
  echo "+ hullform $*" >&2
  case " $* " in
    *" apply "* | *" destroy "*) command hullform "$@" -auto-approve ;;
    *) command hullform "$@" ;;
  esac
}
trap 'command hullform sandbox down' EXIT
"""


def main() -> None:
    page = Path(sys.argv[1])
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    if not blocks:
        sys.exit(f"{page} has no commands")
    script = PRELUDE + "".join(blocks).replace("/tmp/box", str(Path("../box").resolve()))
    run = subprocess.run(
        ["bash", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if run.returncode != 0:
        sys.exit(f"{run.stdout[-6000:]}\n{page} failed")
    print(f"{page.name}: {run.stdout.count('+ hullform ')} commands of hullform passed")


if __name__ == "__main__":
    main()
