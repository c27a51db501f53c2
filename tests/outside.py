"""Files and programs that live outside the project. Tests skip without them, except in CI."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def need(present, what):
    if present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI may not skip")
    pytest.skip(f"{what} is missing")


def shared(relative):
    """A path under ../shared."""
    need((SHARED / relative).exists(), f"../shared/{relative}")
    return SHARED / relative
