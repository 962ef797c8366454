"""docker-compose.yml and the Dockerfile. No image is built: their commands are run as plain processes."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.system.processes import WORDWELL, Process, Server, clean_environment, free_ports, queue_program
from tests.system.workload import BRIEF, CORPUS

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
ELSEWHERE = "WORDWELL_PORT=9000\nWORDWELL_HOST=127.0.0.1\nWORDWELL_DATA_DIR=/tmp/data\n"

pytestmark = pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")


def compose_config(folder):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    command = ["docker-compose", "--profile", "s3", "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env=clean_environment(), capture_output=True, text=True)


def instruction(name):
    return re.search(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)[1]


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    (folder / ".env").write_text("WORDWELL_API_KEY=the-key\nWORDWELL_MAX_BATCH=7\n" + ELSEWHERE)
    return json.loads(compose_config(folder).stdout)["services"]


def test_compose_refuses_to_start_without_a_key(tmp_path):
    refused = compose_config(tmp_path)
    assert refused.returncode != 0
    assert "WORDWELL_API_KEY" in refused.stderr


def test_only_the_apis_publish_ports_and_only_on_loopback(services):
    published = {
        name: f"{port['host_ip']}:{port['published']}"
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    assert published == {"api": "127.0.0.1:9000", "s3-api-1": "127.0.0.1:8001", "s3-api-2": "127.0.0.1:8002"}


def test_no_setting_moves_a_container_off_its_port_or_its_volume(services):
    image = dict(pair.split("=") for pair in instruction("ENV").split())
    for name in ("api", "worker", "s3-api-1", "s3-api-2", "s3-worker"):
        for variable in re.findall(r"(\w+)=", ELSEWHERE):
            assert services[name]["environment"][variable] == image[variable]


def test_the_image_runs_as_a_user_who_can_write_data_and_kernels(services):
    variables = dict(pair.split("=") for pair in instruction("ENV").split())
    [volume] = services["worker"]["volumes"]
    assert f"--uid {int(instruction('USER'))} " in DOCKERFILE and instruction("USER") != "0"
    assert variables["WORDWELL_DATA_DIR"] == volume["target"] == services["api"]["volumes"][0]["target"]
    assert Path(variables["NUMBA_CACHE_DIR"]).is_relative_to(volume["target"])
    assert Path(services["worker"]["environment"]["HF_HOME"]).is_relative_to(volume["target"])


def test_the_s3_profile_shares_no_volume_and_no_queue_with_the_default(services):
    api, worker = services["s3-api-2"], services["s3-worker"]
    assert api["environment"] == worker["environment"]
    assert api["environment"]["WORDWELL_REDIS_URL"] != services["api"]["environment"]["WORDWELL_REDIS_URL"]
    assert (
        api["environment"]["AWS_SECRET_ACCESS_KEY"] == services["s3"]["environment"]["AWS_SECRET_ACCESS_KEY"]
    )
    assert (worker["deploy"]["replicas"], "volumes" in api, "volumes" in worker) == (2, False, False)


def test_the_s3_profiles_checks_pass_on_a_real_server_whose_bucket_exists(services, s3_server):
    [program] = services["s3-bucket"]["command"]
    subprocess.run([sys.executable, "-c", program.replace("http://s3:8888", s3_server.filer_url)], check=True)
    url = services["s3"]["healthcheck"]["test"][-1]
    assert httpx.get(url.replace("http://127.0.0.1:8333", s3_server.variables["AWS_ENDPOINT_URL"])).is_success


@pytest.mark.skipif(not queue_program(), reason="neither valkey-server nor redis-server is on PATH")
def test_the_services_own_commands_train_and_answer(services, tmp_path):
    [port] = free_ports(1)

    def environment(name):
        given = services[name]["environment"]
        local = {
            variable: value.replace("redis:6379", f"127.0.0.1:{port}") for variable, value in given.items()
        }
        return local | clean_environment(data_dir=tmp_path / "data", host="127.0.0.1", port=0, job_niceness=0)

    redis = [queue_program(), *services["redis"]["command"][1:], "--bind", "127.0.0.1", "--port", port]
    worker = [*WORDWELL, *services["worker"]["command"]]
    [role] = services["api"]["command"]
    health_check = [sys.executable, *json.loads(instruction("HEALTHCHECK").partition("CMD")[2])[1:]]
    with (
        Process(redis, tmp_path / "redis.log"),
        Process(worker, tmp_path / "worker.log", environment("worker")),
        Server(tmp_path, role=role, environment=environment("api")) as api,
    ):
        assert api.await_ok().client.get("/models").status_code == 401
        api.client.headers["Authorization"] = "Bearer the-key"
        model = api.train(CORPUS, **BRIEF)
        assert api.client.get("/similar?word=w1").json()["model"] == model
        assert api.client.post("/similar", json={"queries": [{"word": "w1"}] * 8}).is_client_error
        assert subprocess.run(health_check, env=api.environment).returncode == 0
    assert subprocess.run(health_check, env=api.environment, capture_output=True).returncode == 1
    assert (tmp_path / "appendonlydir").exists()
