import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.harness import ROOT


@pytest.fixture
def clone(tmp_path):
    """A fresh git repository that holds the project as it is on disk."""
    folder = tmp_path / "clone"
    shutil.copytree(ROOT / "sitecrawler", folder / "sitecrawler", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "README.md", "pyproject.toml", "scrapy.cfg", "setup.py"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


@pytest.fixture
def bare_python(tmp_path):
    """The Python of a new environment that has our dependencies, but not us."""
    home = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    (packages,) = home.glob("lib/*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "sitecrawler" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    python = home / "bin/python"
    assert subprocess.run([python, "-I", "-c", "import sitecrawler"], capture_output=True).returncode == 1
    return python
