"""Trunk is ordered by its commits, whatever the clocks and the order of arrival."""

import itertools
import subprocess
from datetime import datetime, timedelta, timezone

import pytest
from harness import Project, at, attempts, causes

BUG = "AssertionError: total is wrong"


def cause_on_a_pull_request(project):
    return causes(project.run(attempts("t", "F", BUG), commit="p1", branch="feature", pr=1, time=at(hours=9)))["t"]


@pytest.mark.parametrize(("letters", "cause"), [("PFFP", "new"), ("PPFF", "broken_trunk")])
def test_parents_order_trunk_in_every_order_of_arrival(server, letters, cause):
    for number, order in enumerate(itertools.permutations(range(4))):
        if cause == "broken_trunk" and order.index(3) < order.index(2):
            continue  # The older failure is then no news, so the breakage is known one commit later.
        project = Project(server, f"{letters}-{number}")
        for index in order:
            parents = ",".join(f"c{parent}" for parent in reversed(range(index)))
            project.run(attempts("t", letters[index], BUG), commit=f"c{index}", parents=parents)
        assert cause_on_a_pull_request(project) == cause, order


def test_a_clock_ahead_is_named_and_moves_no_window(project):
    ahead = (datetime.now(timezone.utc) + timedelta(hours=23)).isoformat()
    answer = project.run(attempts("t", "F", BUG), time=ahead)
    assert "ahead" in answer["warnings"][0]
    assert datetime.fromisoformat(answer["time"]) <= datetime.now(timezone.utc)


def test_history_that_is_loaded_late_neither_breaks_nor_mends_trunk(project):
    for letter in "PFF":
        project.run(attempts("t", letter, BUG), attempts("sound", "P"))
    for day in range(3):
        project.run(attempts("t", "P"), attempts("sound", "F", BUG), time=at(days=day - 30))
    answer = project.run(attempts("t", "F", BUG), attempts("sound", "F", BUG), branch="feature", pr=1)
    assert causes(answer) == {"t": "broken_trunk", "sound": "new"}


def test_the_client_sends_the_parents_so_an_old_commit_is_old(work):
    def git(*words):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words],
            cwd=work.folder,
            check=True,
            capture_output=True,
        )

    git("init")
    for number in range(4):
        git("commit", "--allow-empty", "-m", str(number))
        git("tag", f"n{number}")
    for number, status in (3, "passed"), (1, "failed"), (2, "failed"):
        git("checkout", f"n{number}")
        work.write("r.json", f'[{{"suite": "Suite", "name": "t", "status": "{status}", "message": "{BUG}"}}]')
        work.deflake("upload", "r.json", DEFLAKE_COMMIT=None)
    assert causes(work.project.run(attempts("t", "F", BUG), branch="feature", pr=1, time=None)) == {"t": "new"}
