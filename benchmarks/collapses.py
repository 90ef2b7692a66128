"""A whole assessment with key pillars, collapses and subsidence, beside the loads alone.

python benchmarks/collapses.py
"""

import resource
import statistics
import time
from functools import partial

import numpy as np
import pandas as pd
from timing import timed

import pillarwise
from pillarwise.progress import Listener, heard_by


class Silences(Listener):
    """A stop takes effect at the next word of progress, so the longest silence is the longest wait."""

    def __init__(self):
        self.last, self.longest = time.perf_counter(), 0.0

    def pulse(self, text):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)

    def track(self, items, total, label):
        for item in items:
            self.pulse(label)
            yield item


def mine(side, fos, weak_middle=False):
    """Made up: 6 m pillars at 14 m centres, 72 m deep. A `weak_middle` fails, and brings down the rest."""
    x, y = 14.0 * np.indices((side, side)).reshape(2, -1)
    weak = weak_middle & (np.maximum(abs(x - x.mean()), abs(y - y.mean())) < 30)
    usual = {"width": 6, "height": 4, "room_width": 8, "depth": 72}
    return pd.DataFrame({"x": x, "y": y, "ucs": 19.6 * np.where(weak, 0.6, fos), **usual})


pillarwise.assess(mine(8, 1.5))  # loads the compiled kernels
for title, table, runs in [
    ("400 pillars at FoS 1.8", mine(20, 1.8), 5),
    ("400 at FoS 1.2", mine(20, 1.2), 5),
    ("2,500 in total collapse", mine(50, 1.3, True), 3),
    ("10,000 at FoS 1.8", mine(100, 1.8), 1),
    ("10,000 at FoS 3, brought down by 16", mine(100, 3, True), 1),
]:
    alone = [timed(partial(pillarwise.assess, table, cascades=False))[0] for _ in range(runs)]
    with heard_by(silences := Silences()):
        whole = [timed(partial(pillarwise.assess, table))[0] for _ in range(runs)]
        silences.pulse("done")
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{title}: {statistics.median(whole):.1f} s, and {statistics.median(alone):.1f} s without; "
        f"longest silence {silences.longest:.1f} s; {memory:.2f} GB so far"
    )
