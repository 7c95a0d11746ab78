"""`deflake init` and `deflake doctor`."""

import os
import subprocess

import pytest
import yaml
from harness import ADMIN, BINARY, ROOT, Project
from installing import fill_with_clients
from pipelines import GITHUB, PIPELINES
from workspace import Workspace, unused_address


def git(work, *words):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.test", *words],
        cwd=work.folder,
        check=True,
        capture_output=True,
    )


def files_of(work):
    paths = [path for path in work.folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    return {str(path.relative_to(work.folder)): path.read_bytes().decode() for path in paths}


def commands_in(value):
    """All the text of a pipeline that starts the client."""
    if isinstance(value, str):
        return [value] if "deflake run " in value or "deflake rerun-disabled " in value else []
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [command for each in inner for command in commands_in(each)]


@pytest.mark.parametrize("path", PIPELINES)
def test_it_writes_only_when_asked_and_just_what_it_showed(work, path):
    work.write(path, PIPELINES[path])
    before = files_of(work)
    shown = work.deflake("init")
    assert "Runners: pytest" in shown and "Nothing is written" in shown and files_of(work) == before
    subprocess.run(["patch", "-sp1"], input=shown, text=True, cwd=work.folder, check=True)
    patched = files_of(work)
    for name in patched:
        (work.folder / name).unlink()
    work.write(path, PIPELINES[path])
    work.deflake("init", "--write")
    assert files_of(work) == patched
    assert "runs deflake already" in work.deflake("init", "--write") and files_of(work) == patched
    assert "".join(patched.values()).count("./ship") == PIPELINES[path].count("./ship")


@pytest.mark.parametrize("path", [path for path in PIPELINES if path.endswith(".yml")])
def test_the_new_steps_install_the_client_and_gate_the_tests(start, tmp_path, path):
    server = start("--clients-dir", fill_with_clients(tmp_path / "clients", script=f'exec {BINARY} "$@"'))
    work = Workspace(tmp_path, Project(server, "shop"))
    work.write(path, PIPELINES[path])
    work.deflake("init", "--write")
    documents = [yaml.safe_load(text) for text in files_of(work).values()]
    nightly, gate = sorted(commands_in(documents), key=lambda command: "deflake run " in command)
    assert "deflake rerun-disabled " in nightly
    work.write("ship", "#!/bin/sh")
    (work.folder / "ship").chmod(0o755)
    variables = {
        "HOME": tmp_path,
        "PATH": f"{os.defpath}:{tmp_path}/.deflake/bin",
        "GITHUB_PATH": os.devnull,
        "GITHUB_ENV": os.devnull,
    }
    if path == GITHUB:
        steps = yaml.safe_load((work.folder / path).read_text())["jobs"]["test"]["steps"]
        assert steps[0]["with"] == {"fetch-depth": 2}
        gate = next(step["run"] for step in steps if step.get("name") == "Install deflake") + gate
    for outcome, code in ("True", 0), ("False", 1):
        work.write("test_a.py", f"def test_a(): assert {outcome}")
        assert subprocess.run(["bash", "-ec", gate], cwd=work.folder, env=work.variables(variables)).returncode == code
        assert work.last_run()["verdict"]["ok"] == (code == 0)


def test_line_endings_and_a_byte_order_mark_stay(work):
    work.write(GITHUB, "")
    (work.folder / GITHUB).write_bytes(("\ufeff" + PIPELINES[GITHUB].lstrip()).replace("\n", "\r\n").encode())
    work.deflake("init", "--write")
    text = files_of(work)[GITHUB]
    assert text.startswith("\ufeff") and "deflake run" in text and text.count("\n") == text.count("\r\n")
    assert "\ufeff" not in files_of(work)[".github/workflows/deflake-nightly.yml"]


def test_without_a_pipeline_it_shows_the_lines_for_the_runners_that_it_finds(work):
    for name, text in {"Cargo.toml": "", "package.json": '{"scripts": {"test": "nyc mocha"}}', "sub/a": ""}.items():
        work.write(name, text)
    git(work, "init", "-qb", "develop")
    work.folder /= "sub"
    shown = work.deflake("init")
    assert "cargo (`cargo test`), mocha (`npm test`)" in shown and "-- npm test" in shown
    assert "deflake settings trunk_branches=develop" in shown and "each night on develop" in shown
    work.deflake("init", "--write", code=1)


def test_nothing_is_written_while_the_server_or_the_token_is_wrong(guarded, tmp_path):
    work = Workspace(tmp_path, Project(guarded, "shop"))
    work.write(GITHUB, PIPELINES[GITHUB])
    before = files_of(work)
    assert "missing Server" in work.deflake(
        "init", "--write", code=1, DEFLAKE_SERVER=unused_address(), DEFLAKE_TIMEOUT=0.2
    )
    for token in None, "wrong", guarded.grant("read", "shop").token:
        assert "token create ci --project shop" in work.deflake("init", "--write", code=1, DEFLAKE_TOKEN=token)
    assert files_of(work) == before
    assert "ok      Token" in work.deflake("init", DEFLAKE_TOKEN=ADMIN)
    assert "is untrusted" in work.deflake("doctor", DEFLAKE_TOKEN=guarded.grant("upload_untrusted", "shop").token)
    assert guarded.call("GET", "/api/v1/projects/shop/runs").body.get("items", []) == []


def test_the_doctor_names_what_a_job_lacks_and_its_remedy(work):
    work.write("Makefile", "test:\n\tgo test ./...\n")
    for words in (
        ["init", "-q"],
        ["add", "."],
        ["commit", "-qm", "Base"],
        ["tag", "base"],
        ["commit", "--allow-empty", "-qm", "Change"],
    ):
        git(work, *words)
    job = {
        "DEFLAKE_COMMIT": None,
        "DEFLAKE_BRANCH": None,
        "GITLAB_CI": "true",
        "CI_JOB_NAME": "unit 2/4",
        "CI_MERGE_REQUEST_IID": 7,
    }
    job |= {"CI_NODE_INDEX": 2, "CI_NODE_TOTAL": 4, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "change"}
    whole = work.deflake("doctor", "--base=base", "--", "pytest", **job)
    assert "missing" not in whole
    seen = dict(line.split(maxsplit=1) for line in whole.split("\n\n")[0].splitlines())
    assert {"pr": "7", "shard": "2/4", "job": "unit", "runner": "pytest", "platform": "linux"}.items() <= seen.items()
    lacking = work.deflake("doctor", "--base", "1" * 40, "--", "make", "test", **job)
    for text in "go, behind make", "missing Proven retry", "Run go itself", "missing The door", "git fetch --depth=1":
        assert text in lacking
    assert "--runner" in work.deflake("doctor", "--", "./tests.sh", code=1, **job)


def test_the_readme_leads_to_a_retried_flake(start, tmp_path):
    server = start("--clients-dir", fill_with_clients(tmp_path / "clients", script=f'exec {BINARY} "$@"'))
    work = Workspace(tmp_path, Project(server, "shop"))
    work.write("conftest.py", "")
    work.write("test_a.py", "import os\ndef test_a(): assert os.path.exists('ran') or not open('ran', 'w')")
    blocks = (ROOT / "README.md").read_text().split("```sh\n")
    script = next(block for block in blocks if "install.sh" in block).split("```")[0]
    variables = work.variables({"HOME": tmp_path, "DEFLAKE_BRANCH": None})
    script = script.replace("http://127.0.0.1:8080", server.url)
    subprocess.run(["sh", "-ec", script], cwd=work.folder, env=variables, check=True)
    assert work.attempts() == {"test_a": "FP"} and work.last_run()["trunk"]
