"""deflake beside nginx and Prometheus."""

import json
import subprocess

from harness import ADMIN, PATIENCE, ROOT, Project, attempts, free_port, make_certificate
from nginx import nginx
from raw import REPORT


def curl(url, *words, body=None):
    sending = ["--data-binary", "@-"] if body else []
    done = subprocess.run(
        ["curl", "-sS", "--noproxy", "*", url, *words, *sending], input=body, capture_output=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_nginx_example(start, tmp_path):
    sso = ["--sso-header", "X-Forwarded-User", "--sso-proxies", "127.0.0.1"]
    server, port = start(*sso, "--max-upload-mib", 8, DEFLAKE_ADMIN_TOKEN=ADMIN), free_port()
    certificate, key = make_certificate(tmp_path)
    example = (ROOT / "deploy" / "nginx.conf").read_text()
    for old, new in {
        ":8080": f":{server.port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/certs/deflake.pem": certificate,
        "/etc/ssl/private/deflake.key": key,
    }.items():
        example = example.replace(old, str(new))
    url, trust = f"https://127.0.0.1:{port}/api/v1/projects/p/runs", ["--cacert", certificate]
    token = ["-H", f"Authorization: Bearer {ADMIN}"]
    with nginx(tmp_path, port, example):
        assert curl(url + "?commit=abc", *trust, *token, body=REPORT.ljust(5 << 20))["url"].startswith(
            f"https://127.0.0.1:{port}/"
        )
        assert "limit of 8 MiB" in curl(url + "?commit=abc", *trust, *token, body=b" " * (40 << 20))["detail"]
        assert curl(url, *trust, "-H", "X-Forwarded-User: ada")["status"] == 401


def test_a_bare_proxy_does_not_expose_an_open_server(server, tmp_path):
    port = free_port()
    with nginx(tmp_path, port, f"server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {server.url}; }} }}"):
        assert "no proxied request" in curl(f"http://127.0.0.1:{port}/api/v1/projects")["detail"]


def test_promtool_accepts_the_metrics(start):
    project = Project(start(), "p")
    project.run(attempts("test_a", "FP"))
    project.server.call("GET", "/nowhere").expect(404)
    text = project.server.call("GET", "/metrics").expect(200)
    done = subprocess.run(
        ["promtool", "check", "metrics"], input=text, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stdout + done.stderr, "_bucket{" in text) == (0, "", True)
