"""The app's guards and routes, over HTTP to a server that the tests start on loopback."""

import asyncio
import http.client
import json

import pytest
from conftest import panel

from pillarwise.web import app
from pillarwise.web.shelf import Shelf


@pytest.fixture
def ask(server):
    def request(path, body=b"{}", method="POST", **headers):
        connection = http.client.HTTPConnection(server.removeprefix("http://"), timeout=60)
        data = body if isinstance(body, bytes) else json.dumps(body)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, f"/api/{path}", data, named)
        reply = connection.getresponse()
        text = reply.read()
        connection.close()
        is_json = "json" in reply.getheader("content-type", "")
        return reply.status, json.loads(text) if is_json else text

    return request


def finished(ask, job):
    while (answer := ask(f"jobs/{job}", b"", "GET"))[1].get("state") == "running":
        pass
    return answer


def opened(ask, table):
    """The question that names pillar P of a new project."""
    folder = ask("folders")[1]["folder"]
    ask(f"folders/{folder}/..%2F..%2Fin.csv", table, "PUT")
    project = {"project": ask("create", {"folder": folder})[1]["name"]}
    assessment = finished(ask, ask("assess", project)[1]["job"])[1]["result"]
    return project | {"assessment": assessment["name"], "id": "P"}


def test_it_listens_on_loopback_and_refuses_other_hosts_and_origins(ask, server):
    assert server.startswith("http://127.0.0.1:")
    assert ask("projects", Origin=server)[0] == 200
    for name, value in [
        ("Host", "evil.example"),
        ("Origin", "http://evil.example"),
        ("Origin", "null"),
    ]:
        assert (
            ask("projects", **{name: value})[0]
            == ask("forms", b"", "GET", **{name: value})[0]
            == 403
        )


def test_projects_are_apart_and_bad_requests_are_answered(ask):
    first, second = (opened(ask, b"id,w,h,ucs,stress\nP,8,4,150,%d\n" % load) for load in (20, 80))
    assert [ask("pillar", each)[1]["figures"]["fos"] for each in (first, second)] == [
        "4.60",
        "1.15",
    ]
    assert ask("state", first)[1]["sources"][0]["name"] == "_.._in.csv"
    folder = ask("folders")[1]["folder"]
    assert ask(f"folders/{folder}/a.csv", b"", "PUT", Content_Length=app.MAX_UPLOAD + 1)[0] == 413
    assert ask("pillar", b"[")[0] == ask("create", {"example": "../x"})[0] == 400
    assert ask("pillar", first | {"id": 7})[0] == 400
    assert ask("pillar", first | {"changes": {"ucs": -1}})[0] == 422
    assert ask("state", {"project": f"../projects0/{first['project']}"})[0] == 422
    assert ask("jobs/guess", b"", "GET")[0] == ask(f"folders/{folder}/a.csv", b"", "GET")[0] == 404


def test_a_page_that_is_behind_cannot_overwrite_a_change(ask):
    project = opened(ask, b"id,w,h,stress,ucs\nP,8,4,20,150\n")
    change = project | {"revision": ask("state", project)[1]["revision"], "calibrate": False}
    assert ask("correct", change | {"corrections": {"name": "first"}})[0] == 200
    assert ask("correct", change | {"corrections": {"name": "second"}})[0] == 409
    assert ask("state", project)[1]["corrections"] == {"name": "first"}


def test_a_bug_is_a_500(tmp_path, monkeypatch):
    monkeypatch.setattr(Shelf, "projects", lambda _: {}["bug"])
    scope = {"type": "http", "method": "POST", "path": "/api/projects", "query_string": b""}
    sent, served = [], app.App(Shelf(tmp_path))

    async def receive():
        return {"type": "http.request", "body": b"{}"}

    async def send(message):
        sent.append(message)

    with pytest.raises(KeyError):  # for the server's log
        asyncio.run(
            served.guarded(1)(scope | {"headers": [(b"host", b"localhost:1")]}, receive, send)
        )
    served.close()
    assert sent[0]["status"] == 500


def test_a_slider_outside_the_surrogate_gives_no_probability(ask):
    pillar = opened(ask, b"id,w,h,ucs,gsi,depth,room_width\nP,8,4,150,60,200,8\n")
    inside, outside = (ask("pillar", pillar | {"changes": {"gsi": gsi}})[1] for gsi in (40, 10))
    assert (inside["unfinished"], outside["unfinished"]) == (False, True)
    assert outside["figures"]["p"] == "unknown"


def test_it_answers_during_a_solve_which_can_be_cancelled(ask):
    pillar = opened(ask, b"id,w,l,h,ucs,gsi,depth,room_width\nP,22,200,4,150,85,900,30\n")
    job = ask("simulate", pillar)[1]["job"]
    assert ask("pillar", pillar)[0] == 200
    ask(f"jobs/{job}", b"", "DELETE")
    assert finished(ask, job)[1]["state"] == "cancelled"


def test_a_download_that_is_refused_issues_no_register(ask):
    project = opened(ask, b"id,w,h,ucs,stress\nP,8,4,150,20\n")
    job = ask("download", project | {"file": "register.dxf"})[1]["job"]
    assert finished(ask, job)[0] == 422
    change = {"revision": ask("state", project)[1]["revision"], "calibrate": False}
    ask("correct", project | change | {"corrections": {"columns": {"w": "width (ft)"}}})
    issued = finished(ask, ask("issue", project)[1]["job"])[1]["result"]
    assert issued["notice"].endswith("as register 1.")


def test_a_removal_is_not_put_down_to_a_change_of_the_project(ask):
    project = opened(ask, panel(3, 3).to_csv(index=False).encode())
    change = {"revision": ask("state", project)[1]["revision"], "calibrate": False}
    ask("correct", project | change | {"corrections": {"name": "North mine"}})
    job = ask("assess", project | {"after": project["assessment"], "without": ["1-1"]})[1]["job"]
    assert finished(ask, job)[1]["result"]["changed"] == "That change moved no risk and no FoS."


def test_a_project_and_another_folder_are_refused_together(cli, tmp_path):
    result = cli("serve", tmp_path / "mine.pillarwise", "--folder", tmp_path / "elsewhere")
    assert result.exit_code == 2
    assert "give it or --folder" in result.stderr
