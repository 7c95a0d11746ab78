"""What `make release` leaves in its folder. The clients for macOS can only be looked at here."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BINARY, deflake

PACKAGES = Path(BINARY).parent / "packages"


def run(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_each_file_has_its_checksum():
    sums = dict(reversed(line.split()) for line in (PACKAGES / "SHA256SUMS").read_text().splitlines())
    assert sums == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in PACKAGES.glob("deflake*")}
    assert len(sums) == 5 * 3 + 1


def test_the_servers_package_carries_the_clients_as_they_were_built(tmp_path):
    run("dpkg-deb", "-x", next(PACKAGES.glob("*.deb")), tmp_path)
    assert run("sha256sum", "-c", "SHA256SUMS", cwd=tmp_path / "usr/share/deflake/clients").count(": OK") == 5


def test_pip_installs_the_wheel_of_this_system(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin/pip", "install", "--no-index", "--find-links", PACKAGES, "--only-binary=:all:", "deflake")
    assert run(tmp_path / "bin/deflake", "--version") == deflake("--version").stdout


def test_npm_installs_the_package_of_this_system(tmp_path):
    (tmp_path / "package.json").write_text("{}")
    run("npm", "install", "--offline", "--save-optional", *PACKAGES.glob("deflake-*.tgz"), cwd=tmp_path)
    assert run("npx", "--offline", "deflake", "--version", cwd=tmp_path) == deflake("--version").stdout


@pytest.mark.parametrize("processor", ["arm64", "x86_64"])
def test_a_client_for_macos_needs_only_the_system(client_for, processor):
    headers = run("llvm-objdump", "--macho", "--private-headers", client_for(f"macos-{processor}"))
    assert re.search(rf"MH_MAGIC_64 +{processor.upper()} .* EXECUTE ", headers) and "minos 12.0" in headers
    assert set(re.findall(r"name (\S+)", "".join(re.findall(r"LC_LOAD_DYLIB\n.*\n.*", headers)))) == {
        "/usr/lib/libSystem.B.dylib"
    }
    assert processor != "arm64" or "LC_CODE_SIGNATURE" in headers  # Without one, it is killed as it starts.
