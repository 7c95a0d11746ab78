"""The install line for PowerShell, in PowerShell for Linux, and the workflows that install the client."""

import subprocess

from example import TOOLS
from installing import fill_with_clients, install
from pipelines import GITHUB, PIPELINES

QUIET = {
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}


def install_with_powershell(server, home, then="", code=0, change="", **variables):
    line = f"(irm {server.url}/install.ps1){change} | iex; {then}"
    variables |= QUIET | {"DOTNET_ROOT": TOOLS / "wrappers/lib/dotnet"}
    return install([TOOLS / "wrappers/bin/pwsh", "-NoProfile", "-Command", line], home, code, variables)


def test_it_installs_the_client_and_puts_it_on_the_path(start, tmp_path):
    server = start("--clients-dir", fill_with_clients(tmp_path / "clients", script='echo {system} "$@"'))
    said = install_with_powershell(server, tmp_path, "deflake run -- pytest")
    assert f"is now in {tmp_path}/.local/bin/deflake" in said and said.endswith(" run -- pytest\n")
    assert "is already in" in install_with_powershell(server, tmp_path)
    install_with_powershell(server, tmp_path, OS="Windows_NT", DEFLAKE_INSTALL_DIR="my tools")
    assert "windows-x86_64" in (tmp_path / "my tools/deflake.exe").read_text()


def test_it_fails_on_another_checksum_and_without_clients(start, tmp_path):
    server = start("--clients-dir", clients := fill_with_clients(tmp_path / "clients"))
    assert "another checksum" in install_with_powershell(
        server, tmp_path, code=1, change=" -replace '[0-9a-f]{64}', '0'"
    )
    assert list((tmp_path / ".local/bin").iterdir()) == []
    (clients / "SHA256SUMS").unlink()
    assert "has no client" in install_with_powershell(server, tmp_path, code=1)


def test_the_workflows_that_init_writes_pass_actionlint(work):
    work.write(GITHUB, PIPELINES[GITHUB])
    work.deflake("init", "--write")
    workflows = sorted((work.folder / GITHUB).parent.iterdir())
    assert len(workflows) == 2
    subprocess.run([TOOLS / "conda/bin/actionlint", *workflows], check=True)
