"""deflake's plugin for tox 3 and 4: gives each environment's commands the variables of the client's plan."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pluggy
import tox  # type: ignore[import-not-found]

hook = pluggy.HookimplMarker("tox")


def joined_with(own: Mapping[str, str]) -> dict[str, str]:
    """A search path or a list of options keeps what the environment has set in it."""
    added: dict[str, str] = json.loads(Path(__file__).with_name("variables.json").read_text(encoding="utf-8"))
    for name, value in added.items():
        separator = os.pathsep if name.endswith("PATH") else " " if name.endswith(("OPTS", "OPTIONS")) else None
        if separator:
            added[name] = separator.join(filter(None, [value.strip(separator), own.get(name)]))
    return added


if tox.__version__.startswith("3."):

    @hook
    def tox_runtest_pre(venv: Any) -> None:
        for name, value in joined_with(venv._get_os_environ(is_test_command=True)).items():
            venv.envconfig.setenv[name] = value

else:

    @hook
    def tox_before_run_commands(tox_env: Any) -> None:
        tox_env.conf["set_env"].update(joined_with(tox_env.environment_variables))
