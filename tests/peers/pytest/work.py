"""Eight kinds of work, each of about a millisecond or less."""

import hashlib
import json
import random
import re
import zlib
from collections import Counter

# The bench rewrites this line to give sort more work.
SORT_PASSES = 25

NUMBERS = random.Random(1).sample(range(1_000_000), 10_000)
RECORDS = [{"id": number, "name": f"user{number}"} for number in NUMBERS[:500]]
TEXT = " ".join(f"w{number % 300}" for number in NUMBERS)


class Node:
    def __init__(self, depth: int) -> None:
        self.children = [Node(depth - 1), Node(depth - 1)] if depth else []

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


def sort() -> int:
    return sum(sorted(NUMBERS[:500])[0] for _ in range(SORT_PASSES))


def round_trip() -> int:
    return len(json.loads(json.dumps(RECORDS)))


def primes() -> int:
    count = 0
    for number in range(2, 2000):
        divisor = 2
        while divisor * divisor <= number and number % divisor:
            divisor += 1
        count += divisor * divisor > number
    return count


def tree() -> int:
    return Node(9).size()


def words() -> int:
    return len(Counter(TEXT.split()))


def matches() -> int:
    return len(re.findall(r"w[12]\d7 ", TEXT))


def digest() -> int:
    return len(hashlib.sha512(TEXT.encode() * 8).digest())


def compress() -> int:
    return len(zlib.compress(TEXT.encode(), 1))
