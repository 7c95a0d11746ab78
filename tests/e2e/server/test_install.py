"""The install line, in a clean folder. A small script stands for each client: the line never looks into one."""

import hashlib
import os
import subprocess

import pytest
from harness import ADMIN, deflake
from installing import fill_with_clients, install_with_sh

VERSION = deflake("--version").stdout.split()[-1]


@pytest.fixture
def clients(tmp_path):
    return fill_with_clients(tmp_path / "clients")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "my home").mkdir()
    return tmp_path / "my home"


def test_the_line_needs_no_token_and_downloads_only_what_has_changed(start, clients, home):
    server = start("--clients-dir", clients, DEFLAKE_ADMIN_TOKEN=ADMIN)
    file = home / ".local/bin/deflake"
    said = install_with_sh(server, home)
    assert f"is now in {file}" in said and "not on the PATH" in said
    assert subprocess.run([file], capture_output=True, text=True).stdout.startswith("linux-")
    assert "is already in" in install_with_sh(server, home)
    file.write_text("an older client")
    assert "is now in" in install_with_sh(server, home)
    assert os.listdir(file.parent) == ["deflake"]
    assert f"curl -fsS {server.url}/install.sh | sh" in page_of(server)


def page_of(server):
    return server.call("GET", "/").expect(200)


@pytest.mark.parametrize(
    ("kernel", "machine", "client"),
    [
        ("Linux", "aarch64", "linux-arm64"),
        ("Darwin", "arm64", "macos-arm64"),
        ("Darwin", "x86_64", "macos-x86_64"),
        ("MINGW64_NT-10.0", "x86_64", "windows-x86_64"),
        ("Linux", "riscv64", None),
    ],
)
def test_it_picks_the_system(start, clients, home, kernel, machine, client):
    (home / "uname").write_text(f'#!/bin/sh\n[ "$1" = -m ] || printf {kernel}\n[ "$1" = -s ] || printf {machine}')
    (home / "uname").chmod(0o755)
    variables = {"PATH": f"{home}:{os.environ['PATH']}", "DEFLAKE_INSTALL_DIR": "bin"}
    said = install_with_sh(start("--clients-dir", clients), home, code=0 if client else 1, **variables)
    installed = {path.name: path.read_text().split()[-1] for path in home.glob("bin/*")}
    assert installed == ({"deflake.exe" if "windows" in client else "deflake": client} if client else {})
    assert client or "no client for Linuxriscv64" in said


def test_a_download_that_is_changed_on_its_way_leaves_the_old_client(start, clients, home):
    server = start("--clients-dir", clients)
    install_with_sh(server, home)
    (home / ".local/bin/deflake").write_text("older")
    script = server.call("GET", "/install.sh").expect(200)
    for path in clients.glob("deflake-*"):
        script = script.replace(hashlib.sha256(path.read_bytes()).hexdigest(), "0" * 64)
    done = subprocess.run(["sh"], input=script, env={"HOME": home, "PATH": os.defpath}, capture_output=True, text=True)
    assert done.returncode == 1 and "another checksum" in done.stderr
    assert [path.read_text() for path in (home / ".local/bin").iterdir()] == ["older"]


def test_only_whole_clients_of_its_own_version_are_handed_out(start, clients, home):
    server = start("--clients-dir", clients)
    (clients / f"deflake-{VERSION}-linux-arm64").write_text("cut off")
    for name in f"deflake-{VERSION}-linux-arm64", "SHA256SUMS", "..%2Flog":
        server.call("GET", f"/clients/{name}").expect(404)
    for path in clients.iterdir():
        path.unlink()
    fill_with_clients(clients, version="0.0.1")
    assert "`make release` builds them" in install_with_sh(server, home, code=1)
    assert "has no clients to hand out" in page_of(server)
    assert list(home.iterdir()) == []
