"""A server's folder of clients, and its install line."""

import hashlib
import os
import subprocess

from harness import PATIENCE, deflake

SYSTEMS = "linux-x86_64", "linux-arm64", "macos-arm64", "macos-x86_64", "windows-x86_64"


def fill_with_clients(folder, version=None, script="echo {system}"):
    """Each is a script."""
    folder.mkdir(exist_ok=True)
    version = version or deflake("--version").stdout.split()[-1]
    lines = []
    for system in SYSTEMS:
        path = folder / f"deflake-{version}-{system}{'.exe' if 'windows' in system else ''}"
        path.write_text(f"#!/bin/sh\n{script.format(system=system)}\n")
        lines.append(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n")
    (folder / "SHA256SUMS").write_text("".join(lines))
    return folder


def install(words, home, code, variables):
    """Returns what it printed."""
    variables = {"HOME": home, "PATH": os.environ["PATH"]} | variables
    done = subprocess.run(words, cwd=home, env=variables, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def install_with_sh(server, home, code=0, **variables):
    return install(["sh", "-c", f"curl -fsS {server.url}/install.sh | sh"], home, code, variables)
