"""The door, with real pytest in a real repository."""

import os
import shutil
import subprocess

import pytest
from harness import ADMIN, BINARY, Project, Server, causes, names
from workspace import PYTEST, Workspace, unused_address

HELPER = """
import os
def hit(name, flaky=False):
    with open(os.environ["LOG"], "a+") as log:
        log.write(name + "\\n")
        log.seek(0)
        count = log.read().split().count(name)
    letters = os.environ.get("PLAN", "P")
    if flaky and letters[(count - 1) % len(letters)] == "F":
        raise TimeoutError("no answer")
"""
OLD = "from helper import hit\ndef test_old():\n    hit('old')\n"
SOUND = OLD + "def test_mail():\n    hit('mail')\n"
FLAKY = OLD + "def test_mail():\n    hit('mail', flaky=True)\n"


class Repository:
    """A few repeats are enough here: the door looks for flakes that fail half the time."""

    def __init__(self, work):
        self.work, self.project, self.base = work, work.project, None
        work.environment["LOG"] = work.folder / "log"
        self.git("init", "-b", "main")
        self.commit({"helper.py": HELPER, "test_shop.py": OLD, ".gitignore": "log\n*.xml"})

    def git(self, *words):
        who = ["-c", "user.name=t", "-c", "user.email=t@example.test"]
        done = subprocess.run(["git", *who, *words], cwd=self.work.folder, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, files=None):
        for name, text in (files or {}).items():
            (self.work.folder / name).unlink() if text is None else self.work.write(name, text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", f"Change {self.work.commits}")
        return self.git("rev-parse", "HEAD")

    def on_trunk(self, files=None, times=1, plan="P"):
        for _ in range(times):
            self.base = self.commit(files)
            self.run("--branch=main", plan=plan)
        self.project.configure(door_rate=0.5)

    def run(self, *flags, plan="P", code=0, command=PYTEST, **variables):
        self.work.take_log()
        words = ["run", "--retries=2", *flags, "--", *command]
        self.output = self.work.deflake(*words, code=code, PLAN=plan, DEFLAKE_COMMIT=None, **variables)
        return self.work.take_log()

    def on_change(self, *flags, **options):
        return self.run("--pr=7", "--branch=topic", f"--base={self.base}", *flags, **options)

    def states(self):
        return {item["name"]: item["state"] for item in self.work.last_run()["verdict"]["findings"]}


@pytest.fixture
def repo(work):
    return Repository(work)


def test_a_new_flake_blocks_until_a_push_mends_it(repo, tmp_path):
    repo.on_trunk()
    repo.commit({"test_shop.py": FLAKY})
    log = repo.on_change(plan="PF", code=1, GITHUB_STEP_SUMMARY=tmp_path / "summary")
    assert (log.count("old"), log.count("mail")) == (1, 7)
    run = repo.work.last_run()
    (finding,) = run["verdict"]["findings"]
    assert run["counts"] == {"passed": 2, "failed": 0, "skipped": 0} and repo.project.items("/flaky") == []
    page = repo.project.server.call("GET", repo.project.path.removeprefix("/api/v1") + "/pulls/7").expect(200)
    for text in repo.output, (tmp_path / "summary").read_text(), page:
        assert all(part in text for part in ("test_mail", "Failed 3 of 6 here", "no answer", "deflake stress"))
    variables = repo.work.variables({"PLAN": "PF", "PATH": f"{os.path.dirname(BINARY)}:{os.environ['PATH']}"})
    shown = subprocess.run(finding["command"], shell=True, cwd=repo.work.folder, env=variables, capture_output=True)
    assert shown.returncode == 1 and set(repo.work.take_log()) == {"mail"}

    assert repo.on_change("--attempt=2", code=1) == ["mail", "old"]
    assert repo.project.get("/pulls/7")["status"] == "failed"
    repo.commit({"test_shop.py": SOUND})
    repo.on_change("--vet-budget=0.001", code=1)
    assert "only 1 of the 7 repeats" in repo.output
    assert repo.on_change().count("mail") == 7
    assert (repo.states(), repo.project.get("/pulls/7")["status"]) == ({"test_mail": "cleared"}, "passed")


def test_a_sound_change_passes_and_keeps_its_reports(repo):
    repo.on_trunk({"test_shop.py": SOUND})
    repo.commit({"test_shop.py": SOUND + "    assert True\n"})
    assert repo.on_change(command=[*PYTEST, "--junitxml=out.xml"]) == ["mail"] * 6 + ["old"]
    assert "test_old" in (repo.work.folder / "out.xml").read_text()
    assert repo.on_change("--vet-budget=0") == ["mail", "old"]


def test_repeats_import_no_other_module(repo):
    repo.on_trunk({"test_shop_too.py": "from helper import hit\nhit('imported')\n"})
    repo.commit({"test_shop.py": SOUND})
    assert repo.on_change() == ["imported", *["mail"] * 6, "old"]


def test_a_run_that_is_red_anyway_is_not_vetted(repo):
    repo.on_trunk()
    repo.commit({"test_shop.py": SOUND + "def test_wrong():\n    assert 0\n"})
    assert repo.on_change(code=1) == ["mail", "old"]


def test_a_flake_that_only_a_rerun_shows_is_vetted(repo):
    repo.on_trunk({"test_shop.py": FLAKY}, times=3)
    repo.commit()
    repo.on_change(plan="F", code=1)
    repo.on_change("--attempt=2", plan="PF", code=1)
    assert "0 of 3 on trunk" in repo.output


@pytest.mark.parametrize("before, code, state", [(FLAKY, 0, "flaky_before"), (SOUND, 1, "found")])
def test_without_history_the_base_tells(repo, before, code, state):
    repo.base = repo.commit({"test_shop.py": before})
    repo.commit({"test_shop.py": FLAKY + "    assert True\n"})
    repo.work.write("untracked", "")
    seen = [repo.git(*words) for words in (["status", "--porcelain"], ["worktree", "list"], ["reflog"])]
    repo.on_change(plan="PF", code=code)
    assert repo.states() == {"test_mail": state} and "at the base" in repo.output
    assert seen == [repo.git(*words) for words in (["status", "--porcelain"], ["worktree", "list"], ["reflog"])]


def test_a_cold_start_at_the_base_is_no_excuse(repo):
    cold = "    import os\n    was_warm = os.path.exists('cache')\n    open('cache', 'w')\n    assert was_warm\n"
    repo.base = repo.commit({"test_shop.py": SOUND + cold})
    repo.commit({"test_shop.py": FLAKY})
    repo.on_change(plan="PF", code=1)
    assert "at the base" in repo.output


@pytest.mark.parametrize("package", ["mail", "space.mail"])
def test_the_base_runs_its_own_package_and_not_the_installed_one(repo, package):
    test = f"from helper import hit\nimport {package} as mail\ndef test_mail():\n    hit('mail', mail.FLAKY)\n"
    module = f"src/{package.replace('.', '/')}/__init__.py"
    repo.base = repo.commit({module: "FLAKY = False", "test_shop.py": test})
    repo.commit({module: "FLAKY = True"})
    repo.on_change(plan="FPP", code=1, PYTHONPATH=repo.work.folder / "src")
    assert repo.states() == {"test_mail": "found"}


def test_a_shallow_clone_says_what_to_fetch_and_vets_new_tests(repo, tmp_path):
    repo.on_trunk()
    repo.commit({"test_shop.py": FLAKY})
    repo.git("clone", "--depth=1", f"file://{repo.work.folder}", tmp_path / "clone")
    shutil.rmtree(repo.work.folder)
    (tmp_path / "clone").rename(repo.work.folder)
    repo.on_change(plan="PF", code=1)
    assert f"git fetch --depth=1 origin {repo.base}" in repo.output
    repo.run("--pr=8", "--branch=other", "--target=main", plan="PF", code=1)
    assert "git fetch --unshallow origin" in repo.output


def test_offline_it_vets_and_remembers(repo):
    repo.on_trunk()
    repo.run("--branch=main")
    down = {"DEFLAKE_SERVER": unused_address(), "DEFLAKE_TIMEOUT": 0.2}
    repo.commit({"test_shop.py": FLAKY})
    repo.on_change(plan="PF", code=1, **down)
    repo.on_change("--attempt=2", code=1, **down)
    repo.work.deflake("flush", "--server", repo.project.server.url)
    assert repo.project.get("/pulls/7")["jobs"][0]["findings"][0]["state"] == "found"
    repo.commit({"test_shop.py": SOUND})
    repo.on_change(**down)
    assert "cleared" in repo.output


def test_a_fork_is_vetted_and_a_maintainer_can_waive(tmp_path):
    server = Server(tmp_path, DEFLAKE_ADMIN_TOKEN=ADMIN)
    repo = Repository(Workspace(tmp_path, Project(server, "p")))
    repo.work.environment["DEFLAKE_TOKEN"] = ADMIN
    fork = {"DEFLAKE_TOKEN": server.grant("upload_untrusted").token}
    repo.on_trunk()
    repo.commit({"test_shop.py": FLAKY})
    repo.on_change(plan="PF", code=1, **fork)
    repo.on_change("--attempt=2", code=1, **fork)
    repo.work.deflake("waive", "--pr=7", "--reason=mine", code=1, **fork)
    assert "test_mail" in repo.work.deflake("waive", "--pr=7", "--reason=the fix follows")
    assert repo.project.get("/pulls/7")["status"] == "passed"
    repo.on_change("--attempt=3", plan="FPP", **fork)
    assert "the fix follows" in repo.output
    server.stop()


def test_a_script_that_would_go_on_is_not_repeated(repo):
    repo.on_trunk()
    repo.commit({"test_shop.py": SOUND})
    script = ["sh", "-c", " ".join(PYTEST) + " --junitxml=out.xml && echo shipped >>log"]
    assert repo.on_change("--report=out.xml", command=script) == ["mail", "old", "shipped"]
    assert "cannot vet 1 test" in repo.output
    assert repo.on_change("--runner=pytest", command=script) == ["mail"] * 6 + ["old", "shipped"]


@pytest.fixture
def listed(repo):
    repo.on_trunk({"test_shop.py": FLAKY}, times=2, plan="FPP")
    repo.on_trunk()
    assert list(repo.project.listed()) == ["test_mail"]
    return repo


def test_a_renamed_test_keeps_its_entry_and_both_names_work(listed):
    (before,) = listed.project.items("/disabled", progress="true")
    listed.commit({"test_shop.py": FLAKY.replace("test_mail", "test_post")})
    assert listed.on_change(plan="FP") == ["mail", "mail", "old"]
    assert listed.project.get("/pulls/7")["status"] == "passed" and list(listed.project.listed()) == ["test_mail"]
    listed.on_trunk()
    (after,) = listed.project.items("/disabled", progress="true")
    assert (after["id"], after["name"]) == (before["id"], "test_post")
    assert after["progress"][0]["passes_needed"] <= before["progress"][0]["passes_needed"]
    assert listed.run("--branch=main", "--skip-disabled") == ["old"]
    listed.git("checkout", "HEAD~2")
    assert listed.run("--branch=older", "--skip-disabled") == ["old"]
    listed.run("--branch=older", plan="FFFFP")
    # Only the server can tell an older branch from another test under the old name.
    listed.run("--branch=older", plan="F" * 80, code=1, DEFLAKE_SERVER=unused_address(), DEFLAKE_TIMEOUT=0.2)


def test_trunk_finds_a_move_by_itself_and_an_undone_one_stays_undone(listed):
    listed.commit({"test_shop.py": None, "test_store.py": FLAKY})
    listed.run("--branch=main")
    assert [item["suite"] for item in listed.project.items("/disabled")] == ["test_store"]
    listed.work.deflake("unmerge", "test_shop::test_mail")
    listed.run("--branch=main", "--platform=macos")
    assert [item["suite"] for item in listed.project.items("/disabled")] == ["test_shop"]


def test_another_body_under_a_new_name_borrows_no_excuse(listed):
    listed.commit({"test_shop.py": FLAKY.replace("test_mail", "test_post") + "    assert True\n"})
    listed.on_change(plan="FP", code=1)
    assert causes(listed.work.last_run()) == {"test_post": "new_flake"}
    assert names(listed.work.last_run()["verdict"]["findings"]) == ["test_post"]


def test_the_command_has_the_neighbours_that_a_flake_needs(repo):
    repo.on_trunk()
    needy = "ready = []\ndef test_set_up():\n    ready.append(1)\n" + FLAKY + "    assert ready\n"
    repo.commit({"test_shop.py": needy})
    repo.on_change("--vet-budget=600", plan="PF", code=1)
    assert "deflake stress" in repo.output and "--test=" not in repo.output
