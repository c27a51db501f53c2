"""Enables the extension from this checkout, sharing one copy of the package with `import navtools`."""

import importlib
import importlib.util
import pkgutil
import sys
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parents[1]
EXTENSION = "navtools_ext"


def load_extension() -> ModuleType:
    """The checkout as the package `navtools_ext`, not yet registered."""
    if EXTENSION in sys.modules:
        return sys.modules[EXTENSION]
    importlib.import_module("bpy")
    package = importlib.import_module("navtools")
    spec = importlib.util.spec_from_file_location(EXTENSION, ROOT / "__init__.py")
    assert spec and spec.loader
    extension = sys.modules[EXTENSION] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(extension)
    sys.modules[f"{EXTENSION}.navtools"] = vars(extension)["navtools"] = package
    for found in pkgutil.walk_packages(package.__path__, "navtools."):
        if not found.name.endswith("__main__"):
            sys.modules[f"{EXTENSION}.{found.name}"] = importlib.import_module(found.name)
    return extension
