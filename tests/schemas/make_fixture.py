"""Writes NNNN.db.gz, a small database of the schema of the binary in DEFLAKE_BINARY. Run it for each release."""

import gzip
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "e2e" / "support"))

from harness import ADMIN, Project, Server, at, attempts  # noqa: E402

MISMATCH = "Tensor-likes are not close!\nGreatest absolute difference: 0.002 at index (1,) (up to 1e-05 allowed)"


def fill(project):
    steady = [{"suite": "Suite", "name": f"test_{n}", "status": "passed", "duration": n / 10} for n in range(30)]
    project.configure(window_days=10)
    for letters in ("P", "FP", "FP", "P"):
        project.run(steady, attempts("test_flaky", letters), attempts("test_broken", "P"), attempts("test_é", "S"))
    for _ in range(3):
        project.run(
            steady, attempts("test_broken", "F", MISMATCH), job="unit", variant="py3", log_url="https://ci.example/1"
        )
    project.run(
        [test | {"status": "failed", "message": "No space left on device"} for test in steady], pr=7, branch="x"
    )
    project.send("test_jit (2661 total tests, failures=12, errors=7)", platform="rocm").expect(201)
    project.call("POST", "/disabled", {"suite": "Suite", "name": "test_by_hand", "until": at(days=99_999)}).expect(201)
    pattern = project.call("POST", "/disabled", {"match": "pattern", "name": "test_2*"}).expect(201)
    project.call("DELETE", f"/disabled/{pattern['id']}").expect(200)


with tempfile.TemporaryDirectory() as folder:
    server = Server(Path(folder), DEFLAKE_ADMIN_TOKEN=ADMIN)
    fill(Project(server, "shop"))
    server.stop()
    content = server.database.read_bytes()
    version = int.from_bytes(content[60:64], "big")
    (HERE / f"{version:04}.db.gz").write_bytes(gzip.compress(content, mtime=0))
