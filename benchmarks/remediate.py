"""`remediate` beside enumeration and beside treating the worst pillar first, on made-up mines.

python benchmarks/remediate.py [small] [rules] [times]
"""

import itertools
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri
from timing import timed

import pillarwise
from pillarwise.assessment.evaluation import evaluate
from pillarwise.decisions.remediation import Planner
from pillarwise.decisions.remediation.measures import CEMENTED
from pillarwise.decisions.remediation.risk import Stakes, risk_of
from pillarwise.files.settings.sites import read_site
from pillarwise.workflows.inputs import Inputs
from pillarwise.workflows.reading import read_mine

PRICES = {"remediation": {"cemented_cost": 60, "concrete_cost": 150, "confinement_cost": 40}}


def mine(columns, rows, seed, weak, fos=2.2, weakest=0.8):
    """6 m pillars at 14 m centres, 72 m deep, with some `weak` ones in a few clumps."""
    random = np.random.default_rng(seed)
    x, y = 14.0 * np.indices((columns, rows)).reshape(2, -1)
    clumps = random.choice(len(x), weak // 8 + 1)
    apart = np.hypot(x[:, None] - x[clumps], y[:, None] - y[clumps]).min(1) + random.uniform(
        0, 25, len(x)
    )
    margins = fos * random.lognormal(0, 0.06, len(x))
    margins[np.argsort(apart)[:weak]] = random.uniform(weakest, 1.5, weak)
    usual = {"width": 6, "height": 4, "room_width": 8, "depth": 72}
    consequence = random.choice([1, 1, 1, 5], len(x))
    return pd.DataFrame(
        {"x": x, "y": y, "ucs": 19.6 * margins, "consequence": consequence, **usual}
    )


def planner_of(table, site=None):
    today = evaluate(read_mine(Inputs(table, read_site(site))).mine)
    return Planner.of(today, Stakes(table["consequence"].to_numpy(float), np.zeros(len(table))))


def small():
    """Three pillars of eight can be treated, each in five ways; every choice gets a whole evaluation."""
    for seed in range(4):
        planner = planner_of(
            mine(4, 2, seed, 3, fos=2.4, weakest=1.0), PRICES if seed % 2 else None
        )
        prospects, costs = planner.risk.prospects, planner.costs
        worst = np.argsort(-prospects.p_failure[:, 0])[:3]
        fills = np.flatnonzero(costs.fills >= CEMENTED)
        ways = [0, *np.random.default_rng(seed).choice(fills, 3, replace=False), fills[-1]]
        possible = np.zeros_like(prospects.possible)
        possible[:, 0], possible[np.ix_(worst, ways)] = True, True
        planner = replace(
            planner, risk=replace(planner.risk, prospects=replace(prospects, possible=possible))
        )
        offered, found = planner.offered(0.01), []
        for measures in itertools.product(*(np.flatnonzero(offered[i]) for i in worst)):
            choice = np.zeros(len(possible), int)
            choice[worst] = measures
            after = planner.confirmed(choice)
            found.append(
                (
                    costs.total(choice),
                    risk_of(after, planner.stakes),
                    after.ratings.p_failure[worst].max(),
                )
            )
        cost, risk, left = np.transpose(found)
        ours = planner.to_target(0.01)
        to_target = costs.total(ours.choice) / cost[left <= 0.01].min()
        within = [
            planner.within(budget).curve[-1, 2] / risk[cost <= budget].min()
            for budget in np.quantile(cost, [0.1, 0.3, 0.6]) * 1.0001
        ]
        print(
            f"{len(found)} choices: over the least, cost {to_target:.3f}, risk {np.round(within, 3)}"
        )


def worst_first(planner, target):
    """The choices of the plain rule, in turn: the likeliest to fail gets what it needs under its load."""
    today, prospects, costs = planner.today, planner.risk.prospects, planner.costs
    (plan,), offered = today.plans, planner.offered(target)
    choice, everyone = np.zeros(len(offered), int), np.arange(len(offered))
    needed_fos = np.exp(-0.25 * ndtri(target))
    while True:
        stress = plan.cascade(prospects.strength[everyone, choice]).stresses.governing
        fos = np.where(offered, prospects.strength / stress[:, None], 0)
        now = fos[everyone, choice]
        if not (short := (now < needed_fos) & (fos.max(1) > now)).any():
            return
        i = np.flatnonzero(short)[now[short].argmin()]
        prices = costs.extra(costs.levels(choice), choice, np.array([i]))[0]
        enough = fos[i] >= min(needed_fos, fos[i].max())
        choice[i] = np.where(enough, prices, np.inf).argmin()
        yield choice.copy()


def rules():
    for table in [
        mine(12, 12, 1, 10, fos=1.9, weakest=0.7),
        mine(15, 10, 5, 16, fos=2.0, weakest=0.7),
        mine(12, 12, 2, 12, weakest=1.1),
        mine(20, 8, 3, 24, fos=2.6, weakest=1.1),
    ]:
        planner = planner_of(table)
        plain = [np.zeros(len(table), int), *worst_first(planner, 0.02)]
        spent = np.array([planner.costs.total(choice) for choice in plain])
        ours = planner.costs.total(planner.to_target(0.02).choice)
        ratios = []
        for budget in (0.25 * ours, 0.5 * ours, ours):
            theirs = planner.confirmed(plain[np.flatnonzero(spent <= budget)[-1]])
            ratios.append(planner.within(budget).curve[-1, 2] / risk_of(theirs, planner.stakes))
        failing = (planner.today.ratings.fos < 1).sum()
        print(
            f"{len(table)} pillars, {failing} failing: over the plain rule's, cost {ours / spent[-1]:.2f}; "
            f"risk {np.round(ratios, 2)}, for a quarter, half and all of that cost"
        )


def times():
    pillarwise.remediate(mine(4, 4, 0, 2), budget=1000)  # loads the compiled kernels
    for side in (20, 50):
        table = mine(side, side, 7, side**2 // 12, fos=2.0)
        to_target, plan = timed(partial(pillarwise.remediate, table, target_p_failure=0.01))
        within, _ = timed(partial(pillarwise.remediate, table, budget=plan.cost / 2))
        print(
            f"{side**2:,} pillars, {len(plan.steps)} steps: {to_target:.0f} s; by budget {within:.0f} s"
        )


for part in sys.argv[1:] or ("small", "rules", "times"):
    {"small": small, "rules": rules, "times": times}[part]()
