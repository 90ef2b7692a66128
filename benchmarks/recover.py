"""`recover` beside enumeration and the plain rule, with its times and its accuracy at each step.

python benchmarks/recover.py [small] [large] [steps] [huge]

Enumeration ignores the access, and the plain rule is judged by its end alone. Both flatter the rival.
"""

import sys
import time
from functools import cache
from itertools import combinations, product

import numpy as np
import pandas as pd

import pillarwise
from pillarwise.panel.shedding import Shedding


def mine(columns, rows, seed=None, depth=60):
    """Made up: 7 m pillars at 15 m centres, at FoS 2.5 or so. With a `seed`, sizes and places vary."""
    i, j = np.indices((columns, rows)).reshape(2, -1)
    table = pd.DataFrame(
        {"id": [f"{a}-{b}" for a, b in zip(i, j, strict=True)], "x": 15.0 * i, "y": 15.0 * j}
    )
    table = table.assign(width=7.0, height=4.5, depth=depth, ucs=0.56 * depth)
    if seed is None:
        return table.assign(room_width=8.0)
    shift_x, shift_y, growth = np.random.default_rng(seed).uniform(-1, 1, (3, len(table)))
    return table.assign(x=table.x + 1.5 * shift_x, y=table.y + 1.5 * shift_y, width=7 + growth)


def fos(table, without=()):
    return pillarwise.assess(table, without=list(without), cascades=False).pillars.set_index("id")[
        "fos"
    ]


def tonnes(table):
    return (table["width"] ** 2 * table["height"] * 2.7).set_axis(table["id"])


def optimum(table, min_fos):
    """The heaviest set that some order can take, by full evaluations. Quicker loads spare those that are
    plainly too high."""
    today = pillarwise.assess(table, cascades=False).evaluation
    (plan,), strength = today.plans, today.ratings.strengths.governing
    weights, none = tonnes(table).to_numpy(), np.zeros(len(table))

    def hopeful(gone):
        return (strength / plan.quick.loads(gone, none))[~gone].min() >= 0.9 * min_fos

    def allowed(gone):
        ground = Shedding(plan.placement.plan.tributary)(gone, none)
        if (strength / plan.roof.lines(ground).tributary)[~gone].min() < 0.99 * min_fos:
            return False
        return fos(table, table["id"][gone]).min() >= min_fos

    @cache
    def attainable(rows, test):
        gone = np.isin(np.arange(len(table)), list(rows))
        if not rows or not (attainable(rows, hopeful) if test is allowed else hopeful(gone)):
            return not rows
        if test is allowed and not allowed(gone):
            return False
        return any(attainable(rows - {last}, test) for last in rows)

    sizes = range(len(table))
    sets = [frozenset(each) for size in sizes for each in combinations(sizes, size)]
    sets.sort(key=lambda rows: -weights[list(rows)].sum())
    return weights[list(next(rows for rows in sets if attainable(rows, allowed)))].sum()


def plain(table):
    """For every other pillar in every other row, in its four positions: the tonnes and the worst FoS."""
    i, j = table["id"].str.split("-", expand=True).astype(int).to_numpy().T
    chosen = (table["id"][(i % 2 == a) & (j % 2 == b)] for a, b in product((0, 1), repeat=2))
    return [(tonnes(table)[ids].sum(), fos(table, ids).min()) for ids in chosen]


def recovered(table, min_fos, **more):
    start = time.process_time()
    result = pillarwise.recover(table, min_fos=min_fos, **more)
    return result, time.process_time() - start


def small():
    for shape, seed, share in [
        ((3, 4), None, 0.8), ((4, 4), None, 0.65), ((3, 4), 11, 0.85), ((3, 4), 12, 0.7),
        ((4, 4), 13, 0.8), ((3, 5), 14, 0.75), ((4, 4), 15, 0.65), ((3, 4), 16, 0.9),
    ]:  # fmt: skip
        table = mine(*shape, seed)
        min_fos = share * fos(table).min()
        (result, seconds), best = recovered(table, min_fos), optimum(table, min_fos)
        print(f"{shape}, seed {seed}: {result.tonnes:,.0f} t of {best:,.0f} t, in {seconds:.1f} s")


def large(side=20, cases=((None, 0.995), (None, 0.9), (21, 0.995), (22, 0.9))):
    """The least FoS is a share of what the plain rule leaves, so that the rule is allowed."""
    for seed, share in cases:
        table = mine(side, side, seed)
        rules = plain(table)
        min_fos = share * max(least for _, least in rules)
        rule = max(weight for weight, least in rules if least >= min_fos)
        result, seconds = recovered(table, min_fos, access="0-0")
        print(
            f"{len(table):,} pillars, seed {seed}, FoS {min_fos:.2f}: {result.tonnes / rule:.2f} times "
            f"the plain rule, in {seconds:.1f} s"
        )


def steps():
    """Under thin cover, where elastic loads govern most and are not quite monotone."""
    table = mine(13, 13, 31, depth=30)
    min_fos = 0.8 * fos(table).min()
    found = pillarwise.recover(table, min_fos=min_fos, access="0-0").steps
    true = np.array([fos(table, found["id"][:step]).min() for step in found["step"]])
    print(
        f"{len(found)} steps: worst_fos is within {np.abs(found['worst_fos'] / true - 1).max():.1%} of "
        f"assess, whose least is {true.min() / min_fos:.3f} times the limit"
    )


def huge():
    large(50, [(None, 0.98), (23, 0.98)])


if __name__ == "__main__":
    pillarwise.recover(mine(3, 3), min_fos=1.5)  # loads the compiled kernels
    for part in (small, large, steps, huge):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
