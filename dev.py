"""Development commands. Standard library only: `python3 dev.py test`."""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / "bpy-4.5" / "bin" / "python"

if __name__ == "__main__":
    if not PYTHON.exists():
        venv.create(PYTHON.parents[1], with_pip=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "bpy==4.5.*", "pytest"], check=True)
    sys.exit(subprocess.run([PYTHON, "-m", "pytest", *sys.argv[2:]], cwd=ROOT).returncode)
