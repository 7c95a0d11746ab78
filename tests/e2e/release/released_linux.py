"""The static clients: the client's own tests, under qemu for ARM, and the install line on a bare system."""

import os
import shutil
import stat
import subprocess

import pytest
from harness import ADMIN, Project, make_certificate

FILES = ["client/test_run.py", "client/test_door.py", "client/test_client.py"]


@pytest.mark.parametrize(("system", "emulator"), [("linux-arm64", "qemu-aarch64"), ("linux-x86_64", "")])
def test_the_clients_own_tests_pass(client_for, client_tests, tmp_path, system, emulator):
    (tmp_path / "deflake").write_text(f'#!/bin/sh\nexec {emulator} {client_for(system)} "$@"\n')
    (tmp_path / "deflake").chmod(0o755)
    client_tests(FILES, DEFLAKE_TEST_CLIENT=str(tmp_path / "deflake"))


def test_the_line_installs_it_where_there_is_only_busybox(guarded, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("chroot needs root")
    root = tmp_path / "root"
    for folder in "bin", "dev", "tmp":
        (root / folder).mkdir(parents=True)
    for name in "null", "urandom":
        os.mknod(root / "dev" / name, stat.S_IFCHR | 0o666, os.stat(f"/dev/{name}").st_rdev)
    shutil.copy("/bin/busybox", root / "bin")
    subprocess.run(["chroot", root, "/bin/busybox", "--install", "-s", "/bin"], check=True)
    (root / "written.json").write_text('[{"name": "é", "status": "passed"}]')
    job = """wget -qO- $DEFLAKE_SERVER/install.sh | sh
    ~/.local/bin/deflake run --commit a1 --report r.json -- cp written.json r.json"""
    variables = {"DEFLAKE_SERVER": guarded.url, "DEFLAKE_TOKEN": ADMIN, "DEFLAKE_PROJECT": "shop", "HOME": "/tmp"}
    subprocess.run([shutil.which("chroot"), root, "sh", "-ec", job], env=variables | {"PATH": "/bin"}, check=True)
    assert [test["name"] for test in Project(guarded, "shop").items("/tests")] == ["é"]


def test_it_trusts_only_the_certificates_that_it_is_given(client_for, start, tmp_path):
    certificate, key = make_certificate(tmp_path)
    server = start("--tls-cert", certificate, "--tls-key", key)
    words = [client_for("linux-x86_64"), "token", "list", "--server", server.url]
    assert subprocess.run(words, env={"SSL_CERT_FILE": certificate}).returncode == 0
    refused = subprocess.run(words, env={}, capture_output=True, text=True)
    assert refused.returncode == 1 and "certificate" in refused.stderr
