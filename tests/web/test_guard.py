"""What the server refuses, without changing anything."""

import json

import httpx
import psutil
import pytest
from serving import serving

from s2learn import LatticeActiveClassifier
from s2learn.web.images import Images
from s2learn.web.routes import MAX_BODY

PATHS = ["/", "/page/main.js", "/page/classes.png", "/page/history.csv", "/images/a.png"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (images := folder / "images" / "sub").mkdir(parents=True)
    images = images.parent
    for name in ("images/a.png", "images/sub/7.JPG", "images/notes.txt", "secret.png"):
        (folder / name).write_text(name)
    (images / "link.png").symlink_to(folder / "secret.png")
    (images / "up").symlink_to(folder)
    (images / "loop.png").symlink_to(images / "loop.png")
    with LatticeActiveClassifier(2, journal=folder / "c.db") as learner:
        learner.run(lambda x: "in" if x[0] > 0.5 else "out", 10).ask(2)
    return folder


@pytest.fixture(scope="module")
def running(folder):
    with serving(folder / "c.db", "--images", folder / "images") as server:
        yield server


@pytest.fixture
def server(running, folder):
    before = (folder / "c.db").read_bytes()
    yield running
    assert (folder / "c.db").read_bytes() == before


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize("path", [*PATHS, "/api/status", "/api/ask", "/page/sync"])
def test_everything_needs_the_token(server, path):
    url, method = (
        server.client.base_url.join(path),
        "POST" if path[-3:] in ("ask", "ync") else "GET",
    )
    for given in ({}, {"params": {"token": "wröng"}}, {"headers": {"Authorization": "Bearer x"}}):
        reply = httpx.request(method, url, trust_env=False, **given)
        assert reply.status_code == 401
        assert server.token not in reply.text
    if method == "GET":
        assert httpx.get(url, params={"token": server.token}, trust_env=False).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test:80"},
        {"Host": "192.0.2.1"},
        {"Host": "example.test", "Origin": "http://example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_host_or_origin_is_refused(server, headers):
    assert server.client.post("/api/ask", headers=headers).status_code == 403


def test_a_tunnel_may_change_the_port(server):
    headers = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    assert server.client.get("/api/status", headers=headers).status_code == 200


@pytest.mark.parametrize(
    "name",
    [
        *("%2e%2e/secret.png", "..%2fsecret.png", "..%5csecret.png", "{}/secret.png", "link.png"),
        *("up/secret.png", "loop.png", "notes.txt", "sub", "a%00.png", "a" * 5000 + ".png"),
    ],
    ids=lambda name: name[:20],
)
def test_only_images_inside_the_folder_are_served(server, folder, name):
    assert server.client.get("/images/" + name.format(folder)).status_code == 404


def test_an_image_is_found_by_a_cell_or_the_id(folder):
    images = Images.within(folder / "images")
    assert images.name_for("a", ["red"]) == "a.png"
    assert (
        images.name_for("a", ["red", "sub\\7.JPG"]) == images.name_for("sub/7", []) == "sub/7.JPG"
    )
    assert images.name_for("link", ["../secret.png"]) is None


GOOD = {"id": 11, "label": "in"}


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/api/ask", b"{n: 4}", "not JSON"),
        ("/api/ask", b"\xff\xfe\xfa", "not JSON"),
        ("/api/ask", b"[" * 100_000, "not JSON"),
        ("/api/ask", [4], "must be an object"),
        ("/api/ask", {"count": 4}, "may have n"),
        ("/api/ask", {"n": -1}, "n must"),
        ("/api/ask", {"n": 10**6}, "10,000"),
        ("/api/ask", {"n": "4"}, "n must"),
        ("/api/ask", {"audit": "no"}, "true or false"),
        ("/api/ask", {"at": {"z": 1}}, "'z'"),
        ("/api/tell", b"", "list of records"),
        ("/api/tell", [GOOD, 3], "list of records"),
        ("/api/tell", [GOOD, {"id": 99, "label": "in"}], "no ask with id 99"),
        ("/api/tell", [GOOD, {"id": 10**400, "label": "in"}], "row 2"),
        ("/api/tell", [GOOD, {"id": 12, "label": ["in"]}], "one number, text or boolean"),
        ("/api/tell", [GOOD, {"id": 12, "label": 0.37}], "continuous"),
        ("/api/tell", [GOOD, {"id": 12, "label": "\ud800"}], "not JSON"),
        ("/api/tell", [GOOD, {"id": 11, "label": "out"}], "different labels"),
        ("/api/tell", [GOOD, {"label": "in"}], "row 2"),
        ("/api/tell", [{"id": 11, "answer": "in"}], "no column named 'label'"),
        ("/api/tell", [{str(n): 0} for n in range(2000)], "2,000,000 cells"),
        ("/api/predict", [{"x0": 0.5}], "x1"),
        ("/api/predict", [{"x0": 0.5, "x1": "far"}], "far"),
        ("/api/predict", [{"x0": 0.5, "x1": None}], "x1"),
        ("/page/sync", {"page": "p", "holds": [{}]}, "an id"),
        ("/page/sync", {"page": "p", "answer": 3}, "answer"),
        ("/page/correct", {"row": 0, "answer": {"x0": 0, "x1": 0, "label": "in"}}, "no longer"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_malformed_body_is_named(server, path, body, cause):
    reply = server.client.post(path, content=body if isinstance(body, bytes) else json.dumps(body))
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


def test_a_body_past_the_limit_is_refused_even_without_a_length(server):
    body = json.dumps([GOOD | {"note": "x" * MAX_BODY}]).encode()
    for content in (body, iter([body[:99], body[99:]])):
        reply = server.client.post("/api/tell", content=content)
        assert (reply.status_code, "8 MiB" in reply.text) == (413, True)
