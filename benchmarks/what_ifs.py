"""The app's sliders, and ten years of a scenario, on made-up plans.

python benchmarks/what_ifs.py

A slider is timed as the app's server answers it, without the few milliseconds of HTTP.
"""

import json
import threading
from functools import partial

import numpy as np
import pandas as pd
import shapely
from pillarwise.web.tab import Tab
from timing import timed

import pillarwise


def table(side, ucs):
    """Uneven pillars at GSI 60, of which a few have failed."""
    random, count = np.random.default_rng(side), side**2
    x, y = 14 * np.indices((side, side)).reshape(2, -1) + random.normal(0, 0.3, (2, count))
    return pd.DataFrame(
        {
            "id": [f"P{i}" for i in range(count)],
            "x": x,
            "y": y,
            "width": random.uniform(6.5, 7.5, count),
            "height": 4.0,
            "depth": 150.0,
            "ucs": ucs,
            "gsi": 60.0,
            "observed": np.where(np.arange(count) % 197 == 50, "failed", ""),
        }
    )


def drawn(rows):
    outlines = shapely.buffer(shapely.points(rows[["x", "y"]]), rows["width"] / 1.85, quad_segs=2)
    boundary = shapely.box(-11, -11, rows["x"].max() + 11, rows["y"].max() + 11)
    properties = [{"role": "boundary"}, *rows.drop(columns=["x", "y", "width"]).to_dict("records")]
    features = [
        {"properties": found, "geometry": shape.__geo_interface__}
        for found, shape in zip(properties, [boundary, *outlines], strict=True)
    ]
    return json.dumps({"features": features})


def slider_seconds(name, text):
    """For moves of each slider, on a pillar beside a failed one and on another."""
    tab = Tab()
    tab.keep(name, text.encode())
    tab.assess({}, threading.Event())
    moves = {"width": (3, 8), "height": (3, 8), "ucs": (40, 200), "gsi": (30, 80), "load": (0.5, 2)}
    seconds = [
        timed(partial(tab.pillar, {"id": pillar, "changes": {slider: value}}))[0]
        for pillar in ("P51", "P333")
        for slider, ends in moves.items()
        for value in np.linspace(*ends, 5)
    ]
    tab.close()
    return seconds


for side in (20, 100):
    rows = table(side, 110.0)
    for name, text in [("table.csv", rows.to_csv(index=False)), ("plan.geojson", drawn(rows))]:
        median, high, worst = 1000 * np.percentile(slider_seconds(name, text), [50, 90, 100])
        print(
            f"Slider, {side**2:,} pillars, {name}: median {median:.0f} ms, 90 % within {high:.0f} ms, "
            f"worst {worst:.0f} ms"
        )

scenario = {"years": list(range(5, 55, 5)), "scaling_rate": "10 mm", "strength_loss_rate": 0.002}
for ucs in (200.0, 55.0):
    job = partial(pillarwise.assess, table(20, ucs), {"scenario": [scenario]}, cascades=False)
    seconds, register = timed(job)
    failing = register.tables["scenarios"]["under_fos_1"].tolist()
    print(f"Ten years on 400 pillars, UCS {ucs:g}: {seconds:.1f} s; failing {failing}")
