"""`course new`, and the project that it makes. `.ci/starter` runs that project's own tests."""

import os
import shutil

import httpx
import pytest

from helpers import serve
from helpers.course import new_project as new_project_module
from helpers.course.command import main
from helpers.shipped import STARTER
from tests.lab import CHROMIUM, chromium
from tests.starter_server import StarterServer

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def project(tmp_path):
    assert main(["new", str(tmp_path / "내 project")]) == 0
    return tmp_path / "내 project"


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_new_never_overwrites(project, capsys):
    (project / "assistant" / "domain.py").write_text("mine")
    before = files(project)
    assert main(["new", str(project)]) == main(["new", str(project / "README.md")]) == 1
    assert "not empty" in capsys.readouterr().err
    assert files(project) == before


def test_new_copies_nothing_that_running_the_starter_leaves(project, tmp_path, monkeypatch):
    used = shutil.copytree(project, tmp_path / "used")
    for name in [".env", "uv.lock", "data/tokens.json", ".mypy_cache/a", "tests/__pycache__/a"]:
        (used / name).parent.mkdir(exist_ok=True)
        (used / name).write_text("private")
    monkeypatch.setattr(new_project_module, "STARTER", used)
    (tmp_path / "cloned" / ".git").mkdir(parents=True)
    assert main(["new", str(tmp_path / "cloned")]) == 0
    assert files(tmp_path / "cloned") == files(project)


def test_the_starter_stays_small():
    code = [p for p in (STARTER / "assistant").rglob("*.*") if p.suffix not in (".md", ".pyc")]
    assert sum(len(path.read_bytes().splitlines()) for path in code) <= 800


@pytest.mark.ship
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_pages_in_a_browser(project):
    from playwright.sync_api import expect

    def sign_in(user, path):
        page = browser.new_page()
        page.goto(f"{server.url}/{path}")
        expect(page.get_by_role("alert")).to_contain_text("Sign in")
        page.get_by_label("Token").fill(f' "{server.tokens[user]}",')
        return page

    def send(text):
        chat.get_by_label("Message").fill(text)
        chat.get_by_role("button").click()

    with StarterServer(project) as server, chromium() as browser:
        chat = sign_in("user-1", "")
        expect(chat.get_by_role("heading")).to_have_text("Chat as user-1")
        send(f"Claim $20 for {MARKUP}")
        expect(chat.locator(".waiting")).to_contain_text(MARKUP)
        send("Show my expenses")
        expect(chat.get_by_role("alert")).to_contain_text("Wait for the approval")
        expect(chat.get_by_label("Message")).to_have_value("Show my expenses")

        first, second = sign_in("approver-1", "inbox.html"), sign_in("approver-2", "inbox.html")
        for inbox in (first, second):
            expect(inbox.get_by_role("group")).to_contain_text(MARKUP)
        first.get_by_role("button", name="Approve").click()
        expect(first.get_by_role("status")).to_contain_text(f"Paid $20.00 for {MARKUP}")
        second.get_by_role("button", name="Reject").click()
        expect(second.get_by_role("status")).to_contain_text("approver-1 has already approved")
        expect(chat.locator(".ai")).to_have_text(f"Paid $20.00 for {MARKUP}.")
        assert [page.locator("img").count() for page in (chat, first, second)] == [0, 0, 0]
    assert not any(token in server.log.read_text("utf-8") for token in server.tokens.values())


@pytest.mark.ship
@pytest.mark.servers
def test_races_and_a_kill_on_postgres(tmp_path):
    from benchmarks.starter import run
    from helpers.course.servers import fresh_schema

    url = fresh_schema(os.environ["COURSE_POSTGRES_URL"])
    assert run(url, tmp_path, races=5, kills=1).total() == 6


@pytest.mark.ship
def test_langgraph_dev_keeps_the_same_rules(project):
    def post(user, path, **body):
        headers = {"Authorization": f"Bearer {web.tokens[user]}"}
        return httpx.post(dev.url + path, json=body, headers=headers, timeout=120)

    def run(user, **body):
        options = {"assistant_id": "assistant", "multitask_strategy": "reject"}
        return post(user, f"{thread}/runs/wait", **options | body)

    claim = {"messages": [{"role": "user", "content": "Claim $20 for a taxi"}]}
    with StarterServer(project) as web:
        dev = serve("langgraph dev --no-browser --no-reload", project)
        try:
            as_studio = {"x-auth-scheme": "langsmith"}
            assert httpx.post(f"{dev.url}/threads", json={}, headers=as_studio).status_code == 401
            thread = "/threads/" + post("user-1", "/threads").json()["thread_id"]
            assert "__interrupt__" in run("user-1", input=claim, context={"user": "user-2"}).json()
            assert "__interrupt__" in run("user-1", command={"resume": True}).json()
            assert run("user-1", input=claim).status_code == 409
            assert run("user-1", input=claim, multitask_strategy="enqueue").status_code == 403
            assert run("user-1", command={"update": claim}).status_code == 403
            assert post("user-1", f"{thread}/state", values=claim).status_code == 403
            assert run("user-2", command={"resume": True}).status_code == 404
            assert post("user-2", "/threads/search").json() == []

            (request,) = web.call("approver-1", "approvals").json()
            assert request["requester"] == "user-1"
            web.call("approver-1", f"approvals/{request['id']}", {"approved": True})
            reply = run("user-1", command={"resume": True}).json()["messages"][-1]
            assert reply["content"] == "Paid $20.00 for a taxi."
        finally:
            dev.stop()
    assert web.tokens["user-1"] not in dev.log.read_text("utf-8")
