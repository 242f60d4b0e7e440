"""Changes, ACLs, Host and Origin, and what a standby answers."""

import socket

import pytest
from aiohttp import ClientTimeout

from tests.server.http.serving import API, Busy
from yarnsm import records as r
from yarnsm.hosting import Secrets

KILL = {"state": "KILLED"}


def routes(busy):
    app = f"{API}/apps/{busy.running}"
    attempt = f"{app}/appattempts/{busy.master.id}"
    private = [f"{app}/appattempts", attempt, f"{attempt}/containers"]
    private += [f"{attempt}/containers/{busy.task.id}"]
    private += [f"/cluster/app/{busy.running}", f"/proxy/{busy.running}/"]
    public = [
        f"{API}/{name}" for name in ("metrics", "scheduler", "nodes", "apps", "appstatistics")
    ]
    return private, [*public, app, f"{app}/state", "/", "/cluster", "/cluster/overview.json"]


def test_changes_are_off_unless_allowed(site, busy):
    for key, value in (("state", "KILLED"), ("queue", "default"), ("priority", 1)):
        reply = site.put(f"apps/{busy.running}/{key}", {key: value})
        assert reply.error == (403, "ForbiddenException")
        assert "yarnsm serve --allow-http-changes" in reply.text
    report = busy.rm.report(busy.running)
    assert (report.state, report.queue, report.priority) == ("RUNNING", "root.etl", 0)


def test_a_kill_is_accepted_and_then_done(serve, busy):
    site, state = serve(busy.rm, allow_changes=True), f"apps/{busy.running}/state"
    first = site.put(f"{state}?user.name=bob", KILL | {"diagnostics": "enough"})
    assert (first.status, first.headers["Location"]) == (202, f"{site.url}{API}/{state}")
    assert site.put(state, KILL)[::2] == (200, '{"state": "KILLED"}')
    said = busy.rm.report(busy.running).diagnostics
    assert said.endswith("killed by user bob at 127.0.0.1 with diagnostic message: enough")


@pytest.mark.parametrize(
    ("key", "body", "status"),
    [
        ("state", {"state": "FINISHED"}, 400),
        ("state", KILL | {"diagnostics": 7}, 400),
        ("state", [], 400),
        ("state", "{", 400),
        ("state", "[" * 60_000, 400),
        ("state", " " * 70_000, 413),
        ("queue", {"queue": "none"}, 400),
        ("queue", {"queue": "\ud800"}, 400),
        ("queue", {}, 400),
        ("priority", {"priority": 2**40}, 400),
        ("priority", {"priority": "high"}, 400),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_change(serve, busy, key, body, status):
    before = busy.rm.report(busy.running)
    reply = serve(busy.rm, allow_changes=True).put(f"apps/{busy.running}/{key}", body)
    assert reply.error[0] == status
    assert busy.rm.report(busy.running) == before


def test_a_body_must_be_json_and_must_come(serve, busy, monkeypatch):
    site, state = serve(busy.rm, allow_changes=True), f"apps/{busy.running}/state"
    assert site.put(state, KILL, **{"Content-Type": "text/plain"}).status == 415
    monkeypatch.setattr("yarnsm.server.http.rest.changes.BODY_TIMEOUT", 0.05)
    assert site.put(state, "{", **{"Content-Length": "50"}).status == 408


def test_acls_hold(serve):
    busy = Busy(acls=True)
    site, (private, public) = serve(busy.rm, allow_changes=True), routes(busy)
    for path in private:
        users = ("", "bob", "alice", "carol", "admin")  # carol's group may view it
        statuses = [site.send(f"{path}?user.name={user}").status for user in users]
        assert statuses == [403, 403, 200, 200, 200], path
    for path in (*public, "/metrics"):
        reply = site.send(path)
        assert reply.status == 200
        for detail in ("container_1", "worker1:7", "PHYSICAL", "resourceRequests"):
            assert detail not in reply.text, path
    assert "PHYSICAL" in site.send(f"{API}/apps?user.name=bob").text
    for key, value in (("queue", "default"), ("priority", 1), ("state", "KILLED")):
        resource = f"apps/{busy.running}/{key}?user.name="
        assert "dr.who" in site.put(resource, {key: value}).text
        assert site.put(f"{resource}carol", {key: value}).status == 403
        assert site.put(f"{resource}alice", {key: value}).status in (200, 202)


class Hush(Secrets):
    def master_token(self, *whose):
        return r.Token(b"hush", b"hush", "hush", "hush")

    client_token = container_token = master_token


def test_no_token_or_launch_context_is_shown(serve):
    busy = Busy(secrets=Hush())
    busy.rm.submit("unmanaged", "alice", unmanaged_am=True)
    site, (private, public) = serve(busy.rm), routes(busy)
    for path in (*private, *public, "/metrics"):
        text = site.send(f"{path}?user.name=alice").text
        assert "hush" not in text
        assert "aHVzaA" not in text  # the same in base 64


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost", "LOCALHOST:1", "127.9.9.9:80", "[::1]:8088")),
        *((host, 200) for host in ("rm.example", "rm.example.:8088", "[2001:db8::1]")),
        *((host, 403) for host in ("other.example", "127.0.0.1.other.example", "192.0.2.1")),
        *((host, 403) for host in ("localhost@other.example", "other.example@localhost")),
    ],
)
def test_the_host_header(serve, busy, host, status):
    site = serve(busy.rm, hosts=["RM.example", "2001:db8::1"])
    assert site.send(f"{API}/info", headers={"Host": host}).status == status


def test_every_route_checks_host_and_origin(serve, busy):
    site, (private, public) = serve(busy.rm, allow_changes=True), routes(busy)
    others = ("http://other.example", "null", "http://127.0.0.1:1")
    for path in (*private, *public, "/metrics", f"{API}/info", "/nothing"):
        for headers in ({"Host": "other.example"}, *({"Origin": each} for each in others)):
            assert site.send(path, headers=headers).status == 403
    state = f"apps/{busy.running}/state"
    assert site.put(state, KILL, Origin=others[0]).status == 403
    assert busy.rm.report(busy.running).state == "RUNNING"
    assert site.put(state, KILL, Origin=site.url).status == 202


def test_an_error_outside_the_api_is_plain_text(site):
    reply = site.send("/cluster/app/%3Cscript%3E")
    assert (reply.status, reply.headers.get_content_type()) == (400, "text/plain")
    assert reply.headers["X-Content-Type-Options"] == "nosniff"


def test_a_standby_sends_callers_to_the_leader(serve, site, busy, monkeypatch):
    # With no timeout, a standby that waited for the silent one would never answer.
    monkeypatch.setattr("yarnsm.server.http.standby._PATIENCE", ClientTimeout())
    standby, other = serve(None), serve(None)
    with socket.create_server(("127.0.0.1", 0)) as paused:
        silent = f"127.0.0.1:{paused.getsockname()[1]}"
        standby.backend.other_web_addresses = silent, other.address, site.address
        private, public = routes(busy)
        for path in (*private, *public):
            reply = standby.send(f"{path}?user.name=a%20b")
            assert (reply.status, reply.headers["Location"]) == (
                307,
                f"{site.url}{path}?user.name=a%20b",
            )
        assert standby.put(f"apps/{busy.running}/state", KILL).status == 307
    assert standby.get("info")["clusterInfo"]["haState"] == "STANDBY"
    assert standby.send("/metrics").text.endswith("\nyarnsm_active 0.0\n")
    assert "\nyarnsm_active 1.0\n" in site.send("/metrics").text


def test_two_standbys_do_not_send_callers_to_each_other(serve):
    one, other = serve(None), serve(None)
    assert one.send(f"{API}/apps").error == (503, "StandbyException")
    one.backend.other_web_addresses = (other.address,)
    other.backend.other_web_addresses = (one.address,)
    assert one.send(f"{API}/apps").error == (503, "StandbyException")
    assert other.send("/cluster").status == 503
