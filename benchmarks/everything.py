"""Every feature, through each interface that has it, on small, large and ten times large made-up input.

python benchmarks/everything.py [WORD ...]    (only the features with one of these words in their name)

The command is timed as a whole process. So is Python, which is given DataFrames where it takes them.
The app is timed from the upload to the result, on a server that has just started.
"""

import json
import runpy
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

import ezdxf
import numpy as np
import pandas as pd
import shapely
from timing import command, process, timed

import pillarwise
from pillarwise.files.examples import EXAMPLES

FOLDER = tempfile.TemporaryDirectory()
HERE = Path(FOLDER.name)
RANGES = {
    "width": (4, 12),
    "height": (3.5, 8),
    "ucs": (70, 250),
    "depth": (40, 500),
    "room_width": (5, 12),
}
PILLAR = {"height": 4, "room_width": 7, "ucs": 120, "gsi": 65, "depth": 250}
synthetic_cases = runpy.run_path(str(EXAMPLES / "make_synthetic_cases.py"))["synthetic_cases"]


def saved(name, content):
    (HERE / name).write_text(content if isinstance(content, str) else content.to_csv(index=False))
    return HERE / name


def table(rows, **more):
    uniform = np.random.default_rng(rows).uniform
    columns = {name: uniform(*ends, rows).round(2) for name, ends in (RANGES | more).items()}
    return pd.DataFrame(columns).assign(id=[f"P{i}" for i in range(rows)])


def plan(count, suffix):
    random, side = np.random.default_rng(count), round(count**0.5)
    x, y = 14 * np.indices((side, side)).reshape(2, -1) + random.normal(0, 0.3, (2, side**2))
    half = random.uniform(3, 3.6, side**2)
    shapes = [
        shapely.box(-11, -11, 14 * side - 3, 14 * side - 3),
        *shapely.box(x - half, y - half, x + half, y + half),
    ]
    if suffix == "geojson":
        features = [
            {"geometry": s.__geo_interface__, "properties": {} if i else {"role": "boundary"}}
            for i, s in enumerate(shapes)
        ]
        return saved("plan.geojson", json.dumps({"features": features}))
    document = ezdxf.new()
    for i, shape in enumerate(shapes):
        document.modelspace().add_lwpolyline(
            shape.exterior.coords, dxfattribs={"layer": "pillars" if i else "boundary"}
        )
    document.saveas(HERE / "plan.dxf")
    return HERE / "plan.dxf"


def toml(keys):
    return "".join(f"{name} = {value!r}\n" for name, value in keys.items())


def model():
    if not (HERE / "model.json").exists():
        pillarwise.train(synthetic_cases(250, 0), out=HERE / "model.json")
    return HERE / "model.json"


def site():
    return saved("site.toml", "[defaults]\nheight = 4\nucs = 150\ndepth = 150")


def study(runs):
    fixed = toml({"shape": "rib", "height": 4, "room_width": 7, "depth": 250, "ucs": 120})
    return saved(
        "study.toml",
        f"design = 'lhs'\nruns = {runs}\n[fixed]\n{fixed}[vary]\nwidth = [3, 9]\ngsi = [40, 80]",
    )


def numeric(rows):
    return saved("t.csv", table(rows).eval("y = ucs * width / height / depth"))


def visits(pillars):
    """Five years of each pillar."""
    ids, years = np.indices((pillars, 5)).reshape(2, -1)
    columns = {"id": [f"P{i}" for i in ids], "inspected": [f"{2020 + k}-06-30" for k in years]}
    return saved("visits.csv", pd.DataFrame(columns).assign(observed="stable", notes="dry"))


TABLES = (400, 10_000, 100_000)
# name: the sizes, and from a size to the function's name, its files and its keywords
FEATURES = {
    "assess": (TABLES, lambda n: ("assess", [saved("t.csv", table(n))], {})),
    "assess, with gsi": (
        TABLES,
        lambda n: ("assess", [saved("t.csv", table(n, gsi=(40, 90)))], {}),
    ),
    "assess, with three _sd": (
        TABLES,
        lambda n: (
            "assess",
            [saved("t.csv", table(n, ucs_sd=(5, 20), width_sd=(0.1, 0.4), depth_sd=(2, 9)))],
            {},
        ),
    ),
    "assess, with the report": (
        TABLES,
        lambda n: ("assess", [saved("t.csv", table(n))], {"out": HERE / "out"}),
    ),
    "assess, calibrated, model, ageing": (
        TABLES,
        lambda n: (
            "assess",
            [saved("t.csv", synthetic_cases(n, 1))],
            {"calibrate": True, "model": model(), "site": EXAMPLES / "site.toml"},
        ),
    ),
    "assess, five inspections each, to a project": (
        (400, 10_000),
        lambda n: (
            "assess",
            [saved("t.csv", table(n))],
            {"inspections": visits(n), "project": HERE / f"{n}.pillarwise"},
        ),
    ),
    "fieldsheet": (
        (400, 10_000),
        lambda n: ("fieldsheet", [plan(n, "geojson")], {"site": site(), "out": HERE / "sheet"}),
    ),
    "plan, GeoJSON": (
        (400, 10_000),
        lambda n: ("assess", [plan(n, "geojson")], {"site": site()}),
    ),
    "plan, DXF, with the report": (
        (400, 10_000),
        lambda n: ("assess", [plan(n, "dxf")], {"site": site(), "out": HERE / "out"}),
    ),
    "simulate (zones)": (
        (12, 16, 34),
        lambda n: ("simulate", [], PILLAR | {"width": 5, "zones": n}),
    ),
    "sweep": ((4, 20, 200), lambda n: ("sweep", [study(n)], {})),
    "montecarlo": (
        (1000, 10_000, 100_000),
        lambda n: ("montecarlo", [EXAMPLES / "cases/fankou-uncertain.toml"], {"samples": n}),
    ),
    "design": ((1,), lambda n: ("design", [], PILLAR | {"target_fos": 1.6})),
    "train, a number": ((100, 1000, 10_000), lambda n: ("train", [numeric(n)], {"target": "y"})),
    "train, levels": (
        (250, 1000, 10_000),
        lambda n: ("train", [saved("t.csv", synthetic_cases(n, 2))], {}),
    ),
    "predict": (
        TABLES,
        lambda n: ("predict", [model(), saved("t.csv", synthetic_cases(n, 3))], {}),
    ),
    "explain": (
        (20, 500, 5000),
        lambda n: ("explain", [model(), saved("t.csv", synthetic_cases(n, 4))], {}),
    ),
}


def by_command(name, files, keys):
    flags = []
    for key, value in keys.items():
        flag = f"--{key.replace('_', '-')}"
        flags.append(flag if value is True else f"{flag}={value}")
    return command(name, *files, *flags)


def by_python(name, files, keys):
    given = [f"pandas.read_csv({str(f)!r})" if f.suffix == ".csv" else repr(str(f)) for f in files]
    keywords = json.loads(json.dumps(keys, default=str))
    return process(
        "-c",
        f"import pandas, pillarwise; pillarwise.{name}({', '.join([*given, f'**{keywords}'])})",
    )


def by_app(name, files, keys):
    slider = []

    def drive(server):
        address = server.stdout.readline().split()[1].decode()

        def ask(path, body=None, method=None):
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            return json.load(urlopen(Request(f"{address}/api/{path}", data, method=method)))

        def result(route, question):
            job = ask(route, question)["job"]
            while (progress := ask(f"jobs/{job}"))["state"] == "running":
                pass
            return progress["result"]

        start, folder = time.perf_counter(), ask("folders", {})["folder"]
        for file in [
            *files,
            *(keys[key] for key in ("site", "model", "inspections") if key in keys),
        ]:
            ask(f"folders/{folder}/{file.name}", file.read_bytes(), "PUT")
        state = ask("create", {"folder": folder})
        project = {"project": state["name"]}
        if "calibrate" in keys:
            ask(
                "correct",
                project | {"revision": state["revision"], "corrections": {}, "calibrate": True},
            )
        found = result("assess", project)
        if "out" in keys:
            result("download", project | {"file": "report.html"})
        seconds = time.perf_counter() - start
        pillar = project | {"assessment": found["name"], "id": found["rows"]["id"][-1]}
        for ucs in range(90, 95):
            slider.append(timed(partial(ask, "pillar", pillar | {"changes": {"ucs": ucs}}))[0])
        return seconds

    serve = ["-m", "pillarwise", "serve", "--port", 0, "--folder", HERE / "projects"]
    return (*process(*serve, drive=drive), np.median(slider))


def shown(seconds, memory, slider=None):
    return f"{seconds:.1f} s, {memory / 1e6:.0f} MB" + (
        f"; slider {1000 * slider:.0f} ms" if slider else ""
    )


print(f"--help: {min(command('--help')[0] for _ in range(3)):.2f} s\n")
print("| Feature | Size | Command | Python | App |\n|---|--:|--:|--:|--:|")
for title, (sizes, prepare) in FEATURES.items():
    for size in sizes if any(word in title for word in sys.argv[1:] or [""]) else ():
        job = prepare(size)
        cells = [
            shown(*by_command(*job)),
            shown(*by_python(*job)),
            shown(*by_app(*job)) if job[0] == "assess" else "",
        ]
        print(f"| {title} | {size:,} | {' | '.join(cells)} |", flush=True)
