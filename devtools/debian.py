"""System packages on Debian and Ubuntu: installed by root, unpacked into a folder by anybody else."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

BPY_LIBRARIES = [
    "libx11-6",
    "libxi6",
    "libxrender1",
    "libxkbcommon0",
    "libsm6",
    "libgl1",
    "libxfixes3",
    "libxxf86vm1",
]


def install(packages: list[str]) -> bool:
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    _apt("update")
    return _apt("install", "--yes", "--no-install-recommends", *packages)


def unpack(packages: list[str], target: Path) -> Path | None:
    """Extract the packages, and what they need that the system lacks. The system is not touched."""
    if not shutil.which("apt-get"):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("lists", "archives"):
            Path(scratch, part, "partial").mkdir(parents=True)
        settings = (f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1")
        private = [word for setting in settings for word in ("-o", setting)]
        _apt(*private, "update")
        fetch = ["install", "--yes", "--reinstall", "--download-only", "--no-install-recommends"]
        if not _apt(*private, *fetch, *packages):
            return None
        target.mkdir(parents=True, exist_ok=True)
        for archive in Path(scratch, "archives").glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", str(archive), str(target)], check=True)
    return target


def library_path(unpacked: Path) -> dict[str, str]:
    folders = [*map(str, unpacked.glob("**/lib/*-linux-gnu")), os.environ.get("LD_LIBRARY_PATH", "")]
    return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}


def _apt(*words: str) -> bool:
    quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    return not subprocess.run(["apt-get", "-qq", *words], env=quiet, stdout=subprocess.DEVNULL).returncode
