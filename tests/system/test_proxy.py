"""Behind real nginx at a path prefix, with the settings that the manual gives."""

import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.test_swagger_ui import execute, unfold
from tests.docs.manual import blocks
from tests.system.processes import Process, accepts, free_ports
from tests.system.workload import BRIEF, CORPUS, ENDLESS
from wordwell import Client

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not on PATH")

CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    {folders}
    server {{ listen 127.0.0.1:{port}; location / {{ return 404; }} {location} }}
}}
"""


@pytest.fixture(scope="module")
def url(server, tmp_path_factory):
    folder, [port] = tmp_path_factory.mktemp("nginx"), free_ports(1)
    [location] = [code for _, code in blocks("docs/deployment.md") if "proxy_pass" in code]
    folders = " ".join(
        f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    location = location.replace("http://127.0.0.1:8000", server.url)
    (folder / "nginx.conf").write_text(CONFIG.format(folders=folders, port=port, location=location))
    with Process(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"], folder / "nginx.log") as nginx:
        nginx.await_(lambda: accepts(port))
        yield f"http://127.0.0.1:{port}/wordwell"


def test_large_bodies_locations_and_event_streams_pass(url):
    with httpx.Client(trust_env=False, timeout=240) as http, Client(url) as client:
        made = http.post(f"{url}/corpora", content=iter([CORPUS] * 30))
        assert http.get(made.url.join(made.headers["Location"])).json()["bytes"] == 30 * len(CORPUS)
        made = http.post(f"{url}/jobs/train", json={"corpus": made.json()["id"], **ENDLESS})
        job = http.get(made.url.join(made.headers["Location"])).json()["id"]
        states = client.follow(job)
        assert not next(states).is_final
        client.cancel(job)
        assert list(states)[-1].status == "canceled"


@pytest.mark.parametrize("prefix", ["//example.com", "https://example.com", "/a/../..", "/\\example.com"])
def test_a_prefix_that_is_not_a_plain_path_is_ignored(server, prefix):
    made = server.client.post("/corpora", content=CORPUS, headers={"X-Forwarded-Prefix": prefix})
    assert made.headers["Location"] == f"/corpora/{made.json()['id']}"


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_and_swagger_ui_stay_under_the_prefix(server, url):
    model, asked = server.train(CORPUS, **BRIEF), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{url}#/models")
        expect(page.locator(f'a[href*="{model}"]').first).to_be_visible(timeout=120_000)
        assert f"curl {url}/models" in page.locator(".command code").inner_text()
        page.get_by_role("link", name="API docs").click()
        assert execute(unfold(page, "Operations", "health")) == (200, {"status": "ok"})
    assert [each for each in asked if not each.startswith((url, "data:"))] == []
