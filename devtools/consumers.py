"""Installs the engines and libraries that the tests load exports into: python3 -m devtools.consumers"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import debian
from .environment import ROOT

FOLDER = ROOT / "tests" / "consumers"
DETOUR_HEADERS = Path("/usr/include/recastnavigation")


def find_godot() -> str | None:
    """$GODOT, the launcher in ../shared, or one on the PATH."""
    choices = (os.environ.get("GODOT", ""), str(ROOT.parent / "shared" / "tools" / "godot"), "godot")
    return next(filter(None, map(shutil.which, choices)), None)


def main() -> int:
    present = {
        "g++": shutil.which("g++"),
        "librecast-dev": DETOUR_HEADERS.exists(),
        "npm": shutil.which("npm"),
    }
    missing = [package for package, found in present.items() if not found]
    if missing and not debian.install(missing):
        print(
            f"Install your system's equivalent of: sudo apt-get install {' '.join(missing)}", file=sys.stderr
        )
        return 2
    npm = [
        str(shutil.which("npm")),
        "install",
        "--no-package-lock",
        "--no-audit",
        "--no-fund",
        "--ignore-scripts",
    ]
    if status := subprocess.run(npm, cwd=FOLDER).returncode:
        return status
    if not (godot := find_godot()):
        print("Godot 4 was not found. Put it on the PATH as `godot`, or set $GODOT.", file=sys.stderr)
        return 2
    return subprocess.run([godot, "--headless", "--version"]).returncode


if __name__ == "__main__":
    sys.exit(main())
