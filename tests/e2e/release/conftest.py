import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BINARY, ROOT

CLIENTS = Path(BINARY).parent / "clients"


@pytest.fixture(scope="session")
def client_for():
    return lambda system: next(CLIENTS.glob(f"deflake-*-{system}*"))


@pytest.fixture(scope="session")
def client_tests():
    """Runs files of tests/e2e with these variables, which name another client."""

    def run(files, **variables):
        words = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", *files]
        done = subprocess.run(
            words, cwd=ROOT / "tests/e2e", env=os.environ | variables, input="", capture_output=True, text=True
        )
        print(done.stdout[-8000:])
        assert done.returncode == 0

    return run
