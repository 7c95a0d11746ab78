"""deflake copy, from SQLite to PostgreSQL."""

import gzip

import pytest
from harness import ADMIN, ROOT, Project, attempts, deflake, names
from load import check_nothing_lost, history_of, send
from postgres import sql

FLAGS = ("--public-url", "https://deflake.example")


def copy(file, url):
    return deflake("copy", "--from", file, "--to", url)


def test_an_installation_moves_with_its_ids_tokens_and_history(start, url, tmp_path):
    old = start(*FLAGS, DEFLAKE_ADMIN_TOKEN=ADMIN)
    token = old.grant("read").token
    acknowledged = {number: send(old, number).expect(201)["id"] for number in range(40)}
    Project(old, "odd").run(attempts("é \ufdd0", "FP"))
    before = history_of(Project(old, "p"))
    assert "another deflake server is using it" in copy(old.database, url).stderr
    old.stop()

    content = old.database.read_bytes()
    done = copy(old.database, url)
    assert done.returncode == 0 and "and verified: 2 projects" in done.stdout, done.stderr
    assert [line.split()[0] for line in done.stderr.splitlines() if "(100%)" in line] == ["Copied", "Verified"]
    assert old.database.read_bytes() == content

    new = start("--db", url, *FLAGS, DEFLAKE_ADMIN_TOKEN=ADMIN)
    assert history_of(Project(new.holding(token), "p")) == before
    assert names(Project(new, "odd").items("/tests")) == ["é \ufdd0"]
    assert Project(new, "third").run(attempts("test_a", "P"))["id"] == 1
    acknowledged |= {number: send(new, number).body["id"] for number in range(30, 60)}
    assert check_nothing_lost(new, acknowledged, tmp_path)[0] == 60

    again = copy(old.database, url)
    assert (again.returncode, "Copy into an empty one" in again.stderr) == (1, True)


@pytest.mark.parametrize("fixture", sorted((ROOT / "tests" / "schemas").glob("*.db.gz")), ids=lambda path: path.name)
def test_a_file_of_an_earlier_version_moves_and_stays_as_it_is(start, url, tmp_path, fixture):
    file = tmp_path / "old.db"
    file.write_bytes(gzip.decompress(fixture.read_bytes()))
    done = copy(file, url)
    assert done.returncode == 0, done.stderr
    assert file.read_bytes() == gzip.decompress(fixture.read_bytes()) and not list(tmp_path.glob("*copying*"))
    moved, migrated = (start("--db", address, *FLAGS, DEFLAKE_ADMIN_TOKEN=ADMIN) for address in (url, file))
    assert history_of(Project(moved, "shop")) == history_of(Project(migrated, "shop"))
    assert len(Project(moved, "shop").items("/runs")) == 9


def test_a_copy_that_does_not_verify_leaves_nothing(start, url):
    project = Project(start(), "p")
    project.run(attempts("test_a", "FP"))
    project.server.stop()
    start("--db", url).stop()
    sql(
        url,
        """CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.name = 'x'; RETURN NEW; END $$;
           CREATE TRIGGER spoil BEFORE INSERT ON tests FOR EACH ROW EXECUTE FUNCTION spoil()""",
    )
    done = copy(project.server.database, url)
    assert (done.returncode, "the table tests did not come back as it was written" in done.stderr) == (1, True)
    assert sql(url, "SELECT count(*) FROM projects") == [(0,)]


def test_what_cannot_be_copied_says_why(url, tmp_path):
    (tmp_path / "notes.txt").write_text("These are no database at all.\n" * 10)
    (tmp_path / "empty.db").touch()
    for file, target, message in [
        (tmp_path / "missing.db", url, "no such database file"),
        (tmp_path / "notes.txt", url, "not a database"),
        (tmp_path / "empty.db", url, "the file is empty"),
        (tmp_path / "empty.db", url + "x", "does not exist"),
        (url, tmp_path / "new.db", "--from must be an SQLite file"),
    ]:
        done = copy(file, target)
        assert done.returncode != 0 and message in done.stderr, done.stderr
    assert sql(url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == [(0,)]
