"""SeaweedFS and HDFS on loopback, and a proxy in front of SeaweedFS that makes trouble."""

import contextlib
import http.client
import http.server
import json
import os
import subprocess
import threading
import uuid
import xml.etree.ElementTree as ET
from pathlib import Path
from urllib.parse import quote

import pytest
from processes import free_ports, wait_until

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weir"
WEED = CACHE / "seaweedfs" / "bin" / "weed"
ACCESS_KEY, SECRET_KEY = "WEIRTESTS", "s3cr3t/of+the/tests"


def as_flags(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def curl(*arguments, body=None):
    data = [] if body is None else ["--data-binary", "@-"]
    command = ["curl", "--silent", "--fail", "--location", "--noproxy", "*", *data, *arguments]
    return subprocess.run(command, input=body, stdout=subprocess.PIPE, check=True).stdout


class Store:
    """`folder()` names a new one. The other methods take such a name."""

    @property
    def flags(self):
        return as_flags(self.settings)

    def folder(self, name=""):
        return f"{self.root}/{uuid.uuid4().hex}{name}"

    def path_of(self, location):
        return quote(location.removeprefix(f"{self.root}/"))


class S3(Store):
    root = "s3://bucket"

    def __init__(self, port):
        self.port = port
        self.settings = {
            "s3.endpoint": f"http://127.0.0.1:{port}",
            "s3.access-key": ACCESS_KEY,
            "s3.secret-key": SECRET_KEY,
        }

    def ask(self, method, rest, body=None):
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{ACCESS_KEY}:{SECRET_KEY}"]
        signed += ["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        return curl(*signed, "-X", method, f"http://127.0.0.1:{self.port}/bucket{rest}", body=body)

    def names(self, folder):
        prefix = quote(self.path_of(folder) + "/", safe="%")
        listing = ET.fromstring(self.ask("GET", f"/?list-type=2&prefix={prefix}"))
        return sorted(key.text.rpartition("/")[2] for key in listing.findall("{*}Contents/{*}Key"))

    def read(self, location):
        return self.ask("GET", f"/{self.path_of(location)}")

    def write(self, location, body):
        self.ask("PUT", f"/{self.path_of(location)}", body)

    def remove(self, location):
        self.ask("DELETE", f"/{self.path_of(location)}")

    def has_room(self):
        with contextlib.suppress(subprocess.CalledProcessError):
            self.ask("PUT", "")
        with contextlib.suppress(subprocess.CalledProcessError):
            self.write(f"{self.root}/ready", b"ready")
            return True
        return False


@contextlib.contextmanager
def seaweedfs(folder):
    if not WEED.exists():
        pytest.skip("SeaweedFS is missing; tools/install-deps test installs it with micromamba")
    keys = {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": ".",
        "master.telemetry": "false",
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 100,
        "volume.minFreeSpace": "0",
        "filer.localSocket": "filer.socket",
        "s3.localSocket": "s3.socket",
        "s3.port.iceberg": 0,
        "s3.config": "s3.json",
        **ports,
    }
    command = [WEED, "server", "-s3", *(f"-{key}={value}" for key, value in options.items())]
    with (folder / "log").open("wb") as log:
        environment = os.environ | {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=environment)
    try:
        store = S3(ports["s3.port"])
        wait_until(
            lambda: "Start Seaweed S3" in (folder / "log").read_text() or process.poll(), 120
        )
        assert process.poll() is None, (folder / "log").read_text()
        wait_until(store.has_room)
        assert store.has_room()  # the second write waits out the master's 15 s of warming up
        yield store
    finally:
        process.kill()
        process.wait()
        for part in parts:
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(True)


class Hdfs(Store):
    root = "hdfs://cluster/jobs"

    def __init__(self, process):
        self.process = process
        self.name_nodes = process.stdout.readline().split()
        assert self.name_nodes, "the cluster did not start"
        self.settings = {"weir.hdfs.name-nodes": ";".join(self.name_nodes), "weir.hdfs.user": "ann"}

    @property
    def port(self):
        return int(self.name_nodes[0].rpartition(":")[2])

    def fail_over(self):
        print("switch", file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "switch\n"
        self.name_nodes.reverse()

    def ask(self, method, location, operation, body=None):
        url = f"http://{self.name_nodes[0]}/webhdfs/v1/jobs/{self.path_of(location)}"
        kind = ["--header", "Content-Type: application/octet-stream"]
        return curl(*kind, "-X", method, f"{url}?user.name=ann&op={operation}", body=body)

    def names(self, folder):
        files = json.loads(self.ask("GET", folder, "LISTSTATUS"))["FileStatuses"]["FileStatus"]
        return sorted(file["pathSuffix"] for file in files)

    def read(self, location):
        return self.ask("GET", location, "OPEN")

    def write(self, location, body):
        self.ask("PUT", location, "CREATE&overwrite=true", body)

    def remove(self, location):
        self.ask("DELETE", location, "DELETE")


@contextlib.contextmanager
def hadoop(folder):
    class_path = subprocess.check_output(
        [ROOT / "bench/peers/install", "hadoop"], text=True
    ).strip()
    java = ["java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", class_path]
    java += ["--add-opens=java.base/java.lang=ALL-UNNAMED"]
    pipe = subprocess.PIPE
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(
            [*java, "MiniCluster", folder],
            cwd=folder,
            stdin=pipe,
            stdout=pipe,
            stderr=log,
            text=True,
        ) as process,
    ):
        yield Hdfs(process)


class Meddler(http.server.ThreadingHTTPServer):
    """Gives each request to `meddle`, which returns its answer, or None to hang up."""

    def __init__(self, store, meddle, tls=None):
        super().__init__(("127.0.0.1", 0), Request)
        self.store, self.meddle = store, meddle
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        endpoint = {"s3.endpoint": f"{'' if tls else 'http://'}127.0.0.1:{self.server_port}"}
        self.flags = as_flags(store.settings | endpoint)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client may be killed at any time."""


class Request(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.server.store.port)
        ) as c:
            headers = {key: value for key, value in self.headers.items() if key != "Expect"}
            c.request(self.command, self.path, self.body, headers)
            reply = c.getresponse()
            kept = {name: reply.getheader(name, "") for name in ("ETag", "Location")}
            return reply.status, reply.read(), kept

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.meddle(self)
        if not answer:
            self.close_connection = True
            return
        status, body, headers = answer
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = "Content-Length" in headers

    do_GET = do_PUT = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass


def error(status, code, message="", **headers):
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return status, body.encode(), headers
