"""What `make packages` builds, installed and used far from the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ADMIN, BINARY, ROOT, clean_environment, free_port

PACKAGES = Path(BINARY).parent / "packages"

# Twice a test fails and then passes, and so is listed. Then its failure is excused, and another test's is not.
MAIN_JOB = r"""
set -eu
export DEFLAKE_PROJECT=shop DEFLAKE_BRANCH=main no_proxy='*'
report() { printf '[{"name": "%s", "status": "failed", "message": "slow"}, {"name": "%s", "status": "passed"}]' "$@"; }
job() { deflake run --bare --commit "$1" --report r.json -- sh -c 'echo "$0" >r.json; exit 1' "$(report "$2" "$3")"; }
job aaa test_flaky test_flaky
job bbb test_flaky test_flaky
job ccc test_flaky test_other
if job ddd test_other test_flaky; then exit 1; fi
deflake list | grep test_flaky
"""


def run(*words, **options):
    options.setdefault("env", clean_environment())
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


def inside(root, script, **variables):
    """In namespaces of its own, whose mounts and processes end with it."""
    words = [f"{name}={value}" for name, value in variables.items()]
    enter = (
        'mount -t proc proc "$0/proc" && exec chroot "$0" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root "$@"'
    )
    return run("unshare", "--mount", "--pid", "--fork", "sh", "-c", enter, root, *words, "sh", "-ec", "cd; " + script)


def debian_mirror():
    uri = run(
        "apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian", "Codename: bookworm"
    )
    return uri.split()[0]


def test_the_package_on_a_bare_debian(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    root = tmp_path / "debian"
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "deflake-ci" / "debs"
    cache.mkdir(parents=True, exist_ok=True)
    run(
        "unshare",
        "--mount",
        "debootstrap",
        "--variant=minbase",
        f"--cache-dir={cache}",
        "bookworm",
        root,
        debian_mirror(),
    )
    shutil.copy(next(PACKAGES.glob("*.deb")), root / "root")

    # apt's own settings say how this machine reaches its mirror.
    shutil.copytree("/etc/apt/apt.conf.d", root / "etc/apt/apt.conf.d", dirs_exist_ok=True)
    shutil.copy("/etc/hosts", root / "etc")
    inside(root, "apt-get update; apt-get install -y --no-install-recommends ./deflake_*.deb")
    assert (root / "usr/share/man/man1/deflake.1").exists()
    unit = root / "lib/systemd/system/deflake.service"
    assert run("systemd-analyze", "verify", "--man=no", f"--root={root}", "--recursive-errors=no", unit) == ""
    run("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)
    command = re.search("ExecStart=(.*)", unit.read_text())[1]
    serve = f"""
        mkfifo ready
        setpriv --reuid deflake --regid deflake --init-groups {command} >ready &
        read -r greeting <ready
        export DEFLAKE_SERVER=${{greeting##* }} no_proxy='*'
        export DEFLAKE_TOKEN=$(cat /etc/deflake/admin-token)
        DEFLAKE_TOKEN=$(deflake token create ci --project shop --role upload)"""
    leave = """
        deflake backup --config /etc/deflake/deflake.toml copy.db
        kill $! && wait $!
        apt-get purge -y deflake
        test -s /var/lib/deflake/deflake.db -a ! -e /usr/bin/deflake -a ! -e /etc/deflake/admin-token"""
    inside(root, serve + MAIN_JOB + leave, DEFLAKE_LISTEN=f"127.0.0.1:{free_port()}")
    shutil.rmtree(root)


@pytest.mark.parametrize("server_too", ["ON", "OFF"])
def test_a_fresh_clone_builds_and_installs(guarded, tmp_path, server_too):
    clone, prefix, job = tmp_path / "clone", tmp_path / "prefix", tmp_path / "job"
    run("git", "clone", "-q", ROOT, clone)
    # With the flags of the build under test, most of this comes from ccache.
    werror = re.search("DEFLAKE_WERROR:BOOL=(.*)", (Path(BINARY).parent / "CMakeCache.txt").read_text())[1]
    flags = [f"-DDEFLAKE_SERVER={server_too}", f"-DDEFLAKE_WERROR={werror}", "-DBUILD_TESTING=OFF"]
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", *flags, cwd=clone)
    run("cmake", "--build", "build", "-j", os.cpu_count(), cwd=clone)
    run("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    shutil.rmtree(clone)

    job.mkdir()
    variables = {
        "PATH": f"{prefix}/bin:/usr/bin:/bin",
        "HOME": str(job),
        "DEFLAKE_SERVER": guarded.url,
        "DEFLAKE_TOKEN": ADMIN,
    }
    serve = """mkfifo ready; deflake serve --listen 127.0.0.1:0 >ready 2>log & trap 'kill $!' EXIT
        read -r line <ready; DEFLAKE_SERVER=${line##* }"""
    run("sh", "-ec", (serve if server_too == "ON" else "") + MAIN_JOB, cwd=job, env=variables)
    assert server_too == "ON" or "only the client" in run("sh", "-c", "! deflake serve", env=variables)
    page = run("man", "--warnings", "-l", prefix / "share/man/man1/deflake.1")
    assert "quarantine" in page and "warning" not in page
