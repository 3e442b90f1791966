"""Seeds that derive from what a task is, never from when or where it runs."""

import hashlib

import numpy as np


def derive(seed: int, *task: str | int) -> int:
    """A 63-bit seed for the part of the work that `task` names."""
    text = "\0".join(map(str, (seed, *task)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def generator(seed: int, *task: str | int) -> np.random.Generator:
    return np.random.default_rng(derive(seed, *task))
