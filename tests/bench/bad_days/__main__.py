"""Usage: bad_days BINARY [cases] [mixed] [postgres] [axes]. Without a part, all of them."""

import os
import sys
import tempfile
from pathlib import Path

import axes
import cases

PARTS = {
    "cases": cases.one_at_a_time,
    "mixed": cases.mixed,
    "postgres": lambda binary, folder: cases.mixed(binary, folder, os.environ["DEFLAKE_TEST_POSTGRES"]),
    "axes": axes.run,
}

if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
    sys.exit(__doc__)
for part in sys.argv[2:] or PARTS:
    print(f"\n== {part}", flush=True)
    # Beside the binary, since the usual temporary folder may be memory.
    with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).parent) as scratch:
        PARTS[part](sys.argv[1], Path(scratch))
