"""benchgate's plugin for pytest-benchmark 3.2 to 5. It cuts the work that is neither a benchmark nor read.

pytest finds it on PYTHONPATH by its entry point. BENCHGATE_SELECTED, if set, has a wanted test's id on each line.
"""

from __future__ import annotations

import atexit
import collections
import gc
import math
import os
import platform
import sys
from typing import Any, Callable

import pytest

# Calls that take this long need no loop around them, and a wrapper's cost is lost in them.
SLOW_SECONDS = 0.02

wanted = set(os.environ.pop("BENCHGATE_SELECTED", "").splitlines())
needed_paths: set[str] = set()
first_environment = dict(os.environ)


def leave_search_path() -> None:
    """The benchmarks, and the programs that they start, search only the folders that they would have."""
    own = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != own]
    others = [folder for folder in os.environ.pop("PYTHONPATH", own).split(":") if folder != own]
    if others:
        os.environ["PYTHONPATH"] = ":".join(others)


def timer_precision(timer: Callable[[], float]) -> float:
    """Before version 5, pytest-benchmark spends a whole second on this."""
    steps: list[float] = []
    while len(steps) < 20:
        start = end = timer()
        while end <= start:
            end = timer()
        steps.append(end - start)
    return min(steps)


def time_slow_calls(fixture: Any, call: Callable[[], Any]) -> list[Any]:
    """Times `call` after one untimed call, and gives its last result in a list. That is empty if it is quick.

    pytest-benchmark would call it once more for that result. Each call here frees the result of the one
    before, so the same work is timed.
    """
    last: list[Any] = []

    def keep_result() -> None:
        last.clear()
        last.append(call())

    run = fixture._make_runner(keep_result, (), {})
    slow = max(SLOW_SECONDS, fixture._min_time)
    if run(range(1)) < slow:
        return []
    gc.collect()
    times: list[float] = []
    while len(times) < fixture._min_rounds or sum(times) < fixture._max_time:
        times.append(run(range(1)))
        if times[-1] < slow:
            return []
    stats = fixture._make_stats(1)
    for seconds in times:
        stats.update(seconds)
    return last


def change_timing(fixture_class: Any) -> None:
    """Garbage is collected before the timed calls. Otherwise any edit could move the collection that pytest's
    own start has made due into them, where it would weigh as much as they do.
    """
    usual, calibrate = fixture_class._raw, fixture_class._calibrate_timer

    def calibrate_and_collect(self: Any, runner: Any) -> Any:
        calibration = calibrate(self, runner)
        gc.collect()
        return calibration

    def raw(self: Any, function_to_benchmark: Any, *args: Any, **kwargs: Any) -> Any:
        is_plain = not (self.disabled or self.cprofile or self._warmup or sys.gettrace() or sys.getprofile())
        last = time_slow_calls(self, lambda: function_to_benchmark(*args, **kwargs)) if is_plain else []
        return last[0] if last else usual(self, function_to_benchmark, *args, **kwargs)

    fixture_class._raw, fixture_class._calibrate_timer = raw, calibrate_and_collect


class FloatStatistics:
    """The standard module works in exact fractions, which takes longer than the benchmark did."""

    def __init__(self, usual: Any) -> None:
        self.usual = usual

    def __getattr__(self, name: str) -> Any:
        return getattr(self.usual, name)

    def mean(self, values: list[float]) -> float:
        return math.fsum(values) / len(values)

    def stdev(self, values: list[float]) -> float:
        mean = self.mean(values)
        return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


def machine_id() -> str:
    """The same as pytest-benchmark's, which starts a program to learn the size of a word."""
    major, minor = sys.version_info[:2]
    return f"{platform.system()}-{platform.python_implementation()}-{major}.{minor}-{sys.maxsize.bit_length() + 1}bit"


def trim_pytest_benchmark() -> None:
    """This comes before pytest-benchmark adds its options, for which it already runs git."""
    try:
        from pytest_benchmark import fixture, plugin, session, stats, utils
    except ImportError:
        return
    fixture.compute_timer_precision = timer_precision
    change_timing(fixture.BenchmarkFixture)
    stats.statistics = FloatStatistics(stats.statistics)
    plugin.get_cpu_info = lambda: collections.defaultdict(str)
    plugin.get_commit_info = utils.get_commit_info = lambda *_: collections.defaultdict(str)
    session.get_machine_id = machine_id
    # Python need not look for garbage in order to exit.
    if hasattr(gc, "freeze"):
        atexit.register(gc.freeze)


@pytest.hookimpl(tryfirst=True, optionalhook=True)
def pytest_benchmark_generate_json(config: Any, benchmarks: Any, machine_info: Any, commit_info: Any) -> Any:
    """Leaves out the samples, unless a hook of the project's may want them."""
    hooks = config.hook.pytest_benchmark_generate_json.get_hookimpls()
    if len(hooks) > 2 or config.hook.pytest_benchmark_update_json.get_hookimpls():
        return None
    usual = sys.modules["pytest_benchmark.plugin"].pytest_benchmark_generate_json
    return usual(config, benchmarks, False, machine_info, commit_info)


def is_needless(path: Any) -> bool:
    is_package = os.path.basename(path) == "__init__.py"
    return bool(needed_paths) and not is_package and os.path.realpath(path) not in needed_paths


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: Any) -> None:
    """Finds the files of the wanted tests, and the folders above them. An id that names no file keeps all."""
    config = session.config
    root = config.rootpath if hasattr(config, "rootpath") else config.rootdir
    files = {os.path.join(root, name.partition("::")[0]) for name in wanted}
    if not all(map(os.path.isfile, files)):
        return
    for path in files:
        while path != os.path.dirname(path):
            needed_paths.add(os.path.realpath(path))
            path = os.path.dirname(path)
    config.args = [arg for arg in config.args if not (os.path.isfile(arg) and is_needless(arg))] or config.args


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Any) -> bool | None:
    return is_needless(collection_path) or None


# Before version 7, pytest would refuse the name of that hook's argument.
if not hasattr(pytest, "version_tuple"):
    del pytest_ignore_collect


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report(collector: Any) -> Any:
    """A file may load only after one that was left out. Then pytest starts anew, and leaves none out."""
    report = (yield).get_result()
    if needed_paths and not report.passed:
        config = collector.config
        capture = config.pluginmanager.getplugin("capturemanager")
        if capture:
            capture.stop_global_capturing()
        os.chdir(config.invocation_params.dir)
        words = getattr(sys, "orig_argv", ["", "-m", "pytest", *config.invocation_params.args])
        os.execve(sys.executable, [sys.executable, *words[1:]], first_environment)


def pytest_collection_modifyitems(items: list[Any]) -> None:
    """-k matches parts of names, so it lets through more than is wanted."""
    if wanted and wanted <= {item.nodeid for item in items}:
        items[:] = [item for item in items if item.nodeid in wanted]


leave_search_path()
trim_pytest_benchmark()
