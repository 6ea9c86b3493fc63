"""benchgate's plugin for pytest-codspeed 3 and later. It has that harness obey pytest-benchmark's flags.

It does so if the command has --codspeed, or if pytest-codspeed is the only one of the two that is installed.
"""

from __future__ import annotations

import glob
import importlib.util
import os
import shutil
from typing import Any

import pytest

FOLDER_VARIABLE = "CODSPEED_PROFILE_FOLDER"
JSON_FLAG = "--benchmark-json="
TIME_FLAG = "--benchmark-max-time="

results_files: list[str] = []


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(args: list[str]) -> None:
    if "--codspeed" not in args and (is_installed("pytest_benchmark") or not is_installed("pytest_codspeed")):
        return
    lengths = [float(word[len(TIME_FLAG) :]) for word in args if word.startswith(TIME_FLAG)]
    results_files.extend(word[len(JSON_FLAG) :] for word in args if word.startswith(JSON_FLAG))
    added = ("--benchmark-only", "--benchmark-min-rounds=", TIME_FLAG, JSON_FLAG)
    # The last of a flag wins, so the project's own lengths come later.
    flags = [f"--codspeed-max-time={lengths[-1]}", f"--codspeed-warmup-time={lengths[-1] / 5}"] if lengths else []
    args[:] = ["--codspeed", *flags, *(word for word in args if not word.startswith(added))]
    if results_files:
        os.environ[FOLDER_VARIABLE] = results_files[-1] + "-codspeed"


def pytest_unconfigure(config: Any) -> None:
    """Joins the files of all processes, of which pytest-xdist starts several."""
    if not results_files or hasattr(config, "workerinput"):
        return
    folder = results_files[-1] + "-codspeed"
    with open(results_files[-1], "wb") as joined:
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), "results", "*.json"))):
            with open(path, "rb") as part:
                joined.write(part.read() + b"\n")
    shutil.rmtree(folder, ignore_errors=True)
