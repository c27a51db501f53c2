import atexit
import os
import sys

import pytest

from devtools.checkout import load_extension


def pytest_sessionfinish(exitstatus):
    """The wheels can crash or hang while they shut down, which would replace the tests' verdict."""

    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(exitstatus))

    if "bpy" in sys.modules:
        atexit.register(leave)


@pytest.fixture(scope="session")
def extension():
    """The registered extension. Its `operators` and `panels` import as `navtools_ext.operators` and so on."""
    loaded = load_extension()
    loaded.unregister()  # a command run in this process may have registered the properties
    loaded.register()
    yield loaded
    loaded.unregister()


@pytest.fixture
def context(extension):
    """`bpy.context` in an empty file, with the extension registered."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context
