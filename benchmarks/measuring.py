"""What the speed benchmarks share."""

import os
import statistics
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from tests.driving import EVENTREC


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work, runs=5):
    return statistics.median(seconds_of(work) for _ in range(runs))


def command(*arguments):
    """Runs eventrec as a whole process."""
    return subprocess.run([EVENTREC, *map(os.fspath, arguments)], stdout=subprocess.PIPE, check=True).stdout


def show(name, value):
    print(f"{name:<66}{value}", flush=True)


def show_time(name, seconds):
    show(name, f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms")


@contextmanager
def peak_memory(home):
    """Yields a list that will hold the most bytes resident in the daemon, its worker and its process pool together."""
    peak, done = [0], threading.Event()

    def resident(process):
        with suppress(psutil.Error):
            return process.memory_info().rss if any(str(home) in word for word in _lineage(process)) else 0
        return 0

    def sample():
        while not done.wait(0.25):
            peak[0] = max(peak[0], sum(map(resident, psutil.process_iter())))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        done.set()
        sampler.join()


def _lineage(process):
    words = process.cmdline()
    return process.parent().cmdline() if any("serve_calls" in word for word in words) else words
