"""The unit files in the manual. No service is started."""

import re
import shutil
import signal
import subprocess
import sys

import pytest

from tests.harness import ROOT, free_port, is_listening, wait_until
from tests.server import page

UNIT = re.compile(r"```ini\n(# ~/\.config/systemd/user/(\S+)\n.*?)```", re.DOTALL)
UNITS = {name: text for path in ROOT.glob("docs/*.md") for text, name in UNIT.findall(path.read_text())}


def values(unit, name):
    return " ".join(re.findall(rf"^{name}=(.*)", UNITS[unit], re.MULTILINE)).split()


def is_success(unit, returncode):
    """By systemd.service(5), under SuccessExitStatus."""
    accepted = ["0", *values(unit, "SuccessExitStatus")]
    if values(unit, "Type") != ["oneshot"]:
        accepted += ["SIGHUP", "SIGINT", "SIGTERM", "SIGPIPE"]
    return (signal.Signals(-returncode).name if returncode < 0 else str(returncode)) in accepted


@pytest.mark.slow
def test_systemd_has_no_complaint(tmp_path, needs):
    analyze = needs(shutil.which("systemd-analyze"), "no systemd-analyze: on Debian, apt install systemd")
    assert {"sitecrawler.service", "sitecrawler.timer", "sitecrawler-serve.service"} <= UNITS.keys()
    (tmp_path / ".local").mkdir()
    (tmp_path / ".local/sitecrawler").symlink_to(sys.prefix)
    for name, text in UNITS.items():
        (tmp_path / name).write_text(text)
    environment = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    command = [analyze, "--user", "--man=no", "verify", *(tmp_path / name for name in UNITS)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    # A line that it can't read is only a warning, which names the unit.
    complaints = [line for line in done.stderr.splitlines() if any(name in line for name in UNITS)]
    assert (done.returncode, complaints) == (0, []), done.stderr


@pytest.mark.parametrize("has_begun", [False, True])
def test_stopping_a_crawl_is_no_failure(serve, crawl, has_begun):
    site = serve({"/": page()})
    process = crawl.spawn([sys.executable, "-m", "sitecrawler", "crawl", site.url, "--delay", "30"])
    wait_until(lambda: site.log or not has_begun)
    process.terminate()
    process.communicate()
    assert is_success("sitecrawler.service", process.returncode)


def test_stopping_the_server_is_no_failure(crawl):
    port = free_port()
    process = crawl.spawn([sys.executable, "-m", "sitecrawler", "serve", crawl.db, "--port", port])
    wait_until(lambda: is_listening(port))
    process.terminate()
    process.communicate()
    assert is_success("sitecrawler-serve.service", process.returncode)
