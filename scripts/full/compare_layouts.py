"""Compares `hullform fmt` with `tofu fmt` on the files below the given folders.

Each file is tried as it is written, and disturbed in several ways. A disturbance knows nothing of
the language, so it also changes strings and breaks some files. Both tools must leave those alone.
"""

import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

PUNCTUATION = re.compile(rb" *([][(),:?]|(?<![$%])\{|(?<!~)\}|(?<![<>=!])=(?![=>])) *")
ONE_LINE_VALUE = re.compile(rb"^( *\w+ *= *)([^\n#<]*[\w)\]\"])$", re.MULTILINE)
LINE_END = re.compile(rb"(?<=[\"{},\]])$", re.MULTILINE)
LABEL_COMMENT = re.compile(rb'(?m)^( *\w+(?: "\w+")*) /\*.*?\*/(?= ")')
chance = random.Random(1)


def blanks() -> bytes:
    return chance.choice([b"", b"", b" ", b"   ", b"\t"])


def cramped(text: bytes) -> bytes:
    return PUNCTUATION.sub(rb"\1", re.sub(rb"(?m)^ +", b"", text))


def scattered(text: bytes) -> bytes:
    return PUNCTUATION.sub(lambda found: blanks() + found[1] + blanks(), text)


def commented(text: bytes) -> bytes:
    return LINE_END.sub(lambda _: chance.choice([b"", b"#a", b"  // b", b"/* c */"]), cramped(text))


DISTURBANCES: dict[str, Callable[[bytes], bytes]] = {
    "written": lambda text: text,
    "cramped": cramped,
    "scattered": scattered,
    "commented": commented,
    "interpolated": lambda text: ONE_LINE_VALUE.sub(rb'\1"${ \2 }"', text),
    "windows": lambda text: b"\xef\xbb\xbf" + re.sub(rb"\r?\n", b"\r\n", cramped(text)),
}


def formatted(tool: str, name: str, texts: list[bytes]) -> list[bytes]:
    folder = Path(tool, name)
    folder.mkdir(parents=True)
    files = [folder / f"{number}.tf" for number in range(len(texts))]
    for file, text in zip(files, texts):
        file.write_bytes(text)
    run = subprocess.run([tool, "fmt", "-no-color", folder], capture_output=True, check=False)
    if run.returncode not in (0, 2):
        sys.exit(f"{tool} failed:\n{run.stderr.decode()[-2000:]}")
    return [file.read_bytes() for file in files]


def agree(ours: bytes, theirs: bytes) -> bool:
    """OpenTofu drops a comment among a block's labels, and makes spaces of a lone BOM."""
    uncommented, dropped = LABEL_COMMENT.subn(rb"\1", ours)
    if dropped:
        # That also moves the comments which are aligned with its line.
        return uncommented.split() == theirs.split()
    return ours == theirs or (ours, theirs) == (b"", b"   ")


def main() -> int:
    found = (path for top in sys.argv[1:] for path in sorted(Path(top).rglob("*")))
    paths = {
        path.read_bytes(): path
        for path in found
        if path.suffix in (".tf", ".tfvars") and path.is_file()
    }
    failed = not paths
    for name, disturb in DISTURBANCES.items():
        texts = [disturb(text) for text in paths]
        ours, theirs = formatted("hullform", name, texts), formatted("tofu", name, texts)
        changed = sum(before != after for before, after in zip(texts, theirs))
        numbered = enumerate(paths.values())
        differing = [(n, path) for n, path in numbered if not agree(ours[n], theirs[n])]
        print(f"{name}: {len(texts)} files, tofu changes {changed}, {len(differing)} differ")
        for number, path in differing:
            print(f"  {{hullform,tofu}}/{name}/{number}.tf, from {path}")
        failed |= bool(differing)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
