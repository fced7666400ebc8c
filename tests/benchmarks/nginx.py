import shutil
from contextlib import contextmanager

from tests.benchmarks.measure import running, scratch
from tests.harness import free_port, is_listening, wait_until


@contextmanager
def nginx(root, log_format, addresses=("127.0.0.1",)):
    """Serves a folder. Yields the port and the log file."""
    with scratch() as folder:
        port, kinds = free_port(), ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(
            "daemon off; pid pid; worker_rlimit_nofile 4096; events { worker_connections 2048; }"
            + "http { include /etc/nginx/mime.types;"
            + "".join(f"{kind}_temp_path temp;" for kind in kinds)
            + f"log_format own '{log_format}'; access_log log own;"
            + f"server {{ root {root}; location /page/ {{ default_type text/html; }}"
            + "".join(f"listen {address}:{port};" for address in addresses)
            + "} }"
        )
        with running(shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors"):
            wait_until(lambda: is_listening(port, addresses[-1]))
            yield port, folder / "log"
