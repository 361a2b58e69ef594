"""Who gets the token, and what can be done without it."""
import socket
import stat

import pytest

from sample_mail import spam
from waiting import accepts_connections, free_port, wait_until
from web_client import Web

LASTING_TOKEN = "0123456789abcdefghij+/=="


def test_by_default_it_listens_on_loopback_alone(thresher):
    thresher.serve()
    assert Web(thresher).link.startswith("http://127.0.0.1:8425/#token=")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", 8425))


def test_without_the_token_nothing_is_read_or_taught(web):
    (scanned,) = web.scan(spam())
    wrong = [
        {},
        {"Authorization": "Bearer "},
        {"Authorization": f"Bearer {web.token[:-1]}x"},
        {"Authorization": f"Bearer {web.token}0"},
        {"Cookie": f"token={web.token}"},
    ]
    for method, path in [
        ("GET", "history"),
        ("GET", "status"),
        ("GET", "statistics"),
        ("GET", "campaigns"),
        ("GET", f"history?token={web.token}"),
        ("POST", "classify"),
        ("POST", f"learn?label=ham&id={scanned}"),
    ]:
        assert {web.request(method, f"/api/{path}", **headers).status for headers in wrong} == {401}
    for path in ("//api/history", "/./api/history", "/%61pi/history", "/../thresher.db.web.token"):
        assert web.request("GET", path).status == 404
    assert web.get("status")["ham"] == 40


def test_other_users_cannot_get_the_token(trained, web):
    token_file = trained.folder / "thresher.db.web.token"
    assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
    assert trained.run("web", "--token").stdout == token_file.read_text() == web.token + "\n"
    refused = trained.run("web", user="nobody", code=77)
    assert "as root" in refused.stderr
    assert web.token not in refused.stdout + web.daemon.log + trained.run("status", "--json").stdout


def test_cross_site_requests_are_refused_even_with_the_token(web):
    def status(**headers):
        return web.request("GET", "/api/history", Authorization=f"Bearer {web.token}", **headers).status

    assert status(Origin=f"http://127.0.0.1:{web.port}") == status(Sec_Fetch_Site="same-origin") == 200
    assert status(Origin="http://other.example") == status(Origin="null") == 403
    assert status(Origin="http://127.0.0.1:1") == status(Sec_Fetch_Site="same-site") == 403
    preflight = web.request("OPTIONS", "/api/learn", Origin="http://other.example")
    assert preflight.status == 403 and "Access-Control-Allow-Origin" not in preflight.headers


def test_only_known_host_names_are_served(trained, web):
    for path in ("/", "/metrics", "/api/status"):
        for host in ("mx.example.test", "localhost.other.example", "127.0.0.1.other.example:80"):
            assert web.request("GET", path, Host=host, Authorization=f"Bearer {web.token}").status == 421
    trained.configure(web={"hosts": ["MX.example.test"]})
    trained.run("reload")
    for host in ("mx.Example.test:443", "localhost:9", "[::1]:9", "192.0.2.1"):
        assert web.request("GET", "/", Host=host).status == 200


def test_the_page_has_a_strict_policy(web):
    headers = web.request("GET", "/").headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


def test_a_taken_port_stops_no_mail_and_gets_no_token(trained, web):
    web.daemon.stop()
    with socket.create_server(("127.0.0.1", web.port)):
        assert trained.run("web", code=69).stdout == ""
        daemon = trained.serve()
        assert daemon.scan(spam()).verdict == "spam"
        refused = trained.run("web", code=69)
        assert refused.stdout == "" and "already in use" in refused.stderr
        daemon.wait_for_log("already in use")
    wait_until(lambda: trained.run("web", code=None).returncode == 0, "the daemon to take the port")
    assert Web(trained).get("status")["spam"] == 40
    web.get("status", status=401)  # A page left open has sent the old token to whoever held the port.


def test_a_lasting_token_survives_a_restart_and_goes_with_its_file(trained):
    token_file = trained.folder / "token"
    token_file.write_text(f"\ufeff{LASTING_TOKEN}\r\n")
    trained.configure(web={"token_file": "token"})
    web = Web.serve(trained)
    assert web.token == LASTING_TOKEN
    web.daemon.stop()
    trained.serve()
    web.get("status")
    token_file.write_text("short\n")
    assert "20 to 1000" in trained.run("reload", code=78).stderr
    token_file.unlink()
    wait_until(lambda: web.request("GET", "/api/status", Authorization=f"Bearer {web.token}").status == 401)
    assert web.request("GET", "/api/status", Authorization="Bearer short").status == 401


def test_a_reload_moves_the_server_or_turns_it_off(trained, web):
    port = free_port()
    trained.configure(web={"listen": f"localhost:{port}"})
    trained.run("reload")
    wait_until(lambda: f"//127.0.0.1:{port}/" in trained.run("web", code=None).stdout)
    assert not accepts_connections(web.port)
    trained.configure(web={"listen": "off"})
    trained.run("reload")
    wait_until(lambda: not accepts_connections(port))
    assert "web.listen is off" in trained.run("web", code=78).stderr
