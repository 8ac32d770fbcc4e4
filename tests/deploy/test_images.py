"""The wheel, and what can be known of the containers without an engine."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest
import yaml
from typer.testing import CliRunner

from beltsort.cli import app
from beltsort.config import load_config
from tests.deploy.rig import DEPLOY, ROOT

SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
CPU, CUDA = ((DEPLOY / f"docker/Dockerfile{end}").read_text() for end in ("", ".cuda"))


def test_a_wheel_from_an_images_files_holds_every_file_of_the_packages(tmp_path):
    caches = shutil.ignore_patterns("__pycache__")
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        if name.endswith("/"):
            shutil.copytree(ROOT / name, tmp_path / name, ignore=caches)
        else:
            shutil.copy(ROOT / name, tmp_path)
    shutil.copy(ROOT / ".gitignore", tmp_path)  # In a clone, what it names is left out.
    sources = {
        path.relative_to(package.parent).as_posix()
        for package in tmp_path.glob("*/beltsort*")
        for path in package.rglob("*")
        if path.is_file()
    }
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(build, cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == sources
    assert {"beltsort_models/fx17/model.onnx", "beltsort/api/console/static/index.html"} <= packed


def test_the_two_images_differ_only_in_what_they_install():
    assert CPU[CPU.index("RUN useradd") :] == CUDA[CUDA.index("RUN useradd") :]
    assert re.findall(r"^USER (\d+)", CPU, re.MULTILINE) == ["10001"]


def test_an_images_commands_exist_and_its_config_keeps_the_state_on_the_volume(tmp_path):
    for command in re.findall(r"CMD (\[.*\])", CPU):
        arguments = [word for word in json.loads(command) if word not in ("nice", "beltsort")]
        assert CliRunner().invoke(app, [*arguments, "--help"]).exit_code == 0
    CliRunner().invoke(app, ["init", "--config", str(tmp_path / "beltsort.toml")])
    config = load_config(tmp_path / "beltsort.toml", dict(re.findall(r"(BELTSORT_\w+)=(\S+)", CPU)))
    assert f"line:{config.line.state_dir.parent}" in SERVICES["line"]["volumes"]
    assert config.api.host == "0.0.0.0"
    scraped = (DEPLOY / "prometheus/prometheus.yml").read_text()
    assert f'"line:{config.api.port}"' in scraped


def test_the_images_have_the_python_that_the_tests_run_on():
    version = (ROOT / ".python-version").read_text().strip()
    assert re.findall(r"^FROM python:([\d.]+)", CPU + CUDA, re.MULTILINE) == [version, version]


def test_the_cuda_image_asks_for_extras_that_onnx_runtime_has():
    installed = next(metadata.distributions(name="onnxruntime-gpu"), None)
    if not installed:
        pytest.skip("ONNX Runtime has no GPU build for this machine")
    asked = re.search(r"onnxruntime-gpu\[(.+?)\]", CUDA)[1].split(",")
    assert set(asked) <= set(installed.metadata.get_all("Provides-Extra"))


def test_compose_publishes_only_on_loopback_and_has_no_password_of_its_own():
    ports = [port for service in SERVICES.values() for port in service["ports"]]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}
    password = SERVICES["grafana"]["environment"]["GF_SECURITY_ADMIN_PASSWORD"]
    assert password.startswith("${GRAFANA_PASSWORD:?")


def test_what_compose_mounts_is_there_and_grafana_is_led_to_it():
    mounts = [each.split(":") for service in SERVICES.values() for each in service["volumes"]]
    files = {inside: DEPLOY / outside for outside, inside, *_ in mounts if outside.startswith(".")}
    assert all(path.exists() for path in files.values())
    build = SERVICES["line"]["build"]
    assert (DEPLOY / build["context"] / build["dockerfile"]).is_file()
    providers = files["/etc/grafana/provisioning/dashboards/beltsort.yml"].read_text()
    (provider,) = yaml.safe_load(providers)["providers"]
    assert f"{provider['options']['path']}/beltsort.json" in files
