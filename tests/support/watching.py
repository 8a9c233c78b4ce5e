"""A job that serves its dashboard, and the asking of it."""

import contextlib
import http.client
import json
import os
import re
from dataclasses import dataclass

from processes import Running
from prometheus_client.parser import text_string_to_metric_families


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str


class Server:
    def __init__(self, job):
        found = job.until(lambda: re.search(r"dashboard is at (http://(.+):(\d+)/)\n", job.stderr))
        self.job, self.url, self.host, self.port = job, found[1], found[2], int(found[3])

    def ask(self, path, method="GET", body=None, **headers):
        address = f"{self.host}:{self.port}"
        with contextlib.closing(http.client.HTTPConnection(address, timeout=60)) as connection:
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read().decode())

    def status(self, **headers):
        return json.loads(self.ask("/status.json", **headers).text)

    def status_when(self, condition):
        return self.job.until(lambda: condition(status := self.status()) and status)

    def metric(self, name, *labels):
        """Its samples by those labels, as Prometheus's own client reads them."""
        families = text_string_to_metric_families(self.ask("/metrics").text)
        samples = [s for family in families for s in family.samples if s.name == f"weir_{name}"]
        found = {tuple(s.labels[label] for label in labels): s.value for s in samples}
        assert len(found) == len(samples)
        return {key[0] if len(key) == 1 else key: value for key, value in found.items()}

    def health_when(self, status):
        return self.job.until(lambda: (got := self.ask("/healthz")).status == status and got).text


@contextlib.contextmanager
def serving(weir, script, *flags):
    with Running(weir, script, "--ui=0", *flags) as job:
        yield Server(job)


class Pipes(contextlib.ExitStack):
    """Named pipes, which are live inputs for as long as this is open."""

    def __init__(self, weir):
        super().__init__()
        self.folder = weir.folder

    def open(self, name):
        os.mkfifo(self.folder / name)
        return self.enter_context(open(self.folder / name, "r+b", buffering=0))  # noqa: SIM115
