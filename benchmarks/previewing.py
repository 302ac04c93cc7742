"""Times the preview as its page sees it, short of the browser's own work."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

from measuring import PROOFDECK, edit_one_card


def start_and_reload(project: Path) -> tuple[float, float]:
    """Seconds until the first version is served, and from a saved edit until the next one is."""
    began = time.perf_counter()
    command = [PROOFDECK, "preview", "--port", "0"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with build_opener(ProxyHandler({})).open(f"{url}events", timeout=120) as events:
                data = (line.removeprefix(b"data:") for line in events if line.startswith(b"data:"))
                versions = (json.loads(state)["version"] for state in data)
                version = next(versions)
                start, reloads = time.perf_counter() - began, []
                for _ in range(3):
                    time.sleep(1)
                    edit_one_card(project)
                    began, shown = time.perf_counter(), version
                    while version == shown:
                        version = next(versions)
                    reloads.append(time.perf_counter() - began)
        finally:
            server.send_signal(signal.SIGINT)
    return start, median(reloads)
