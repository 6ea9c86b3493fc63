from typing import Callable

import work

Benchmark = Callable[[Callable[[], int]], int]


def test_sort(benchmark: Benchmark) -> None:
    assert benchmark(work.sort) > 0


def test_round_trip(benchmark: Benchmark) -> None:
    assert benchmark(work.round_trip) > 0


def test_primes(benchmark: Benchmark) -> None:
    assert benchmark(work.primes) > 0


def test_tree(benchmark: Benchmark) -> None:
    assert benchmark(work.tree) > 0


def test_words(benchmark: Benchmark) -> None:
    assert benchmark(work.words) > 0


def test_matches(benchmark: Benchmark) -> None:
    assert benchmark(work.matches) > 0


def test_digest(benchmark: Benchmark) -> None:
    assert benchmark(work.digest) > 0


def test_compress(benchmark: Benchmark) -> None:
    assert benchmark(work.compress) > 0
