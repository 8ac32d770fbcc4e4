"""What a plant puts round a line: certificates, systemd's socket and a real Prometheus."""

import contextlib
import socket
import subprocess
import threading
from pathlib import Path

import httpx
import yaml

from tests.daemon.rig import until
from tests.ejection.plc import free_port
from tests.tools import program

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def tool(name, *arguments, **options):
    """Its output. It must succeed."""
    command = [program(name), *map(str, arguments)]
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, text=True, **merged, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def certify(folder, name="api", days=365, issuer=None):
    """The `[api]` keys for a new certificate, which names neither localhost nor its address."""
    pair = {"certificate": folder / f"{name}.crt", "key": folder / f"{name}.key"}
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    request += ["-subj", f"/CN={name}", "-addext", "subjectAltName=DNS:line.invalid"]
    request += ["-CA", issuer["certificate"], "-CAkey", issuer["key"]] if issuer else []
    tool("openssl", *request, "-days", days, "-out", pair["certificate"], "-keyout", pair["key"])
    return pair


@contextlib.contextmanager
def notifications(address):
    """A list that grows by each assignment sent to this datagram socket."""
    heard = []

    def listen():
        while datagram := inbox.recv(4096):
            heard.extend(datagram.decode().split("\n"))

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as inbox:
        inbox.bind(address)
        listener = threading.Thread(target=listen)
        listener.start()
        try:
            yield heard
        finally:
            inbox.shutdown(socket.SHUT_RD)
            listener.join()


@contextlib.contextmanager
def prometheus(folder, url, **job):
    """The shipped config and rules, scraping `url` every 250 ms. Gives a client of its API."""
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "250ms", "evaluation_interval": "250ms"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    (scrape,) = config["scrape_configs"]
    scrape["scheme"], _, target = url.partition("://")
    scrape["static_configs"][0]["targets"] = [target]
    scrape |= job
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]
    command += [f"--web.listen-address={address}", "--log.level=warn"]
    with (
        subprocess.Popen(command, cwd=folder) as server,
        httpx.Client(base_url=f"http://{address}/api/v1", trust_env=False, timeout=30) as client,
    ):
        try:
            until(lambda: _answers(client))
            yield client
        finally:
            server.kill()


def query(client, expression):
    reply = client.get("/query", params={"query": expression})
    assert reply.is_success, reply.text
    return reply.json()["data"]["result"]


def _answers(client):
    with contextlib.suppress(httpx.TransportError):
        return client.get("/query?query=1").is_success
