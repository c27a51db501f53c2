"""What can be told of a level file without Blender."""

import re
from pathlib import Path

from ..core.errors import NavError

USD_SUFFIXES = {".usd", ".usda", ".usdc", ".usdz"}
GLTF_SUFFIXES = {".glb", ".gltf"}
LEVEL_SUFFIXES = {".blend", ".obj", ".fbx", ".ply", ".stl", *GLTF_SUFFIXES, *USD_SUFFIXES}

_FBX_UP_AXIS = re.compile(rb"S\x06\0\0\0UpAxisS\x03\0\0\0int.{0,32}?I([\0-\2])\0\0\0", re.DOTALL)
_FBX_HEADER_BYTES = 2**22  # the settings follow a thumbnail


def refuse_placeholder(path: Path) -> None:
    """A build machine without Git LFS checks out a few lines of text in place of the level."""
    if _head(path, 64).startswith(b"version https://git-lfs"):
        raise NavError(f"{path.name} is only a Git LFS pointer. Fetch the level with `git lfs pull`.")


def fbx_up(path: Path) -> str:
    """The up axis that a binary FBX file states."""
    stated = _FBX_UP_AXIS.search(_head(path, _FBX_HEADER_BYTES))
    return "xyz"[stated[1][0]] if stated else "y"


def _head(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise NavError(f"Cannot read {path}: {error.strerror}. Check the file's permissions.") from error
