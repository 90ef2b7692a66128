"""The page of one simulation."""

from typing import Any

from pillarwise.report import sections
from pillarwise.report.pages import INK, RISK_COLOURS, Figure, figure, render
from pillarwise.simulation.solution import Solution


def simulation_page(solution: Solution, rating: str = "") -> str:
    """`rating` says what `assess` gives for the same pillar."""
    views: dict[str, Figure] = {}
    if (fields := solution.fields) is not None:
        cuts = {"across the middle": False}
        if not fields.mesh.plane:
            cuts["at mid-height"] = True
        for place, in_plan in cuts.items():
            views[f"Plastic zone, {place}"] = sections.plastic_zone(fields, in_plan)
            views[f"Strength / stress, {place}"] = sections.strength_ratio(fields, in_plan)
        if solution.case.has_structure:
            views["Movement across the width"] = sections.movement(fields)
    document = solution.to_dict()
    return render(
        "simulation.html",
        solution=solution,
        finding=finding(solution),
        rating=rating,
        views=views,
        curve=stress_closure(solution),
        inputs=_flat(document["inputs"]),
        material=_flat(document["material"]),
        assumptions=document["assumptions"],
    )


def finding(solution: Solution) -> str:
    """The result in words."""
    fields = solution.fields
    load = solution.case.stages.stress
    if not solution.answered:
        return f"No answer ({solution.status}): nothing follows about this pillar's safety."
    sentences = {
        "equilibrium": [f"Equilibrium: the pillar carries its load of {load or 0:.1f} MPa."],
        "collapse": [f"Collapse: the pillar cannot carry its load of {load or 0:.1f} MPa."],
    }.get(solution.status, ["The loading test is complete."])
    if solution.strength is not None:
        fos = f", which is a FoS of {solution.fos:.2f}" if solution.fos is not None else ""
        rising = " The load had not fallen there." if solution.no_peak else ""
        sentences.append(f"Its strength is {solution.strength:.1f} MPa{fos}.{rising}")
    if solution.status == "equilibrium" and solution.fos is not None and solution.fos < 1:
        sentences.append("The two loadings disagree, so treat it as failed.")
    if fields is not None and solution.status == "collapse":
        sentences.append(f"The solve was stopped with {fields.yielded_fraction:.0%} of it yielded.")
    elif fields is not None:
        sentences.append(
            f"{fields.yielded_fraction:.0%} of it has yielded, and yield "
            f"{'runs' if fields.core_yielded else 'does not run'} through its core; "
            f"{fields.overstressed_fraction:.0%} is under a strength/stress ratio of 1.5."
        )
    if solution.slip is not None:
        sentences.append(f"Its joint has slipped by about {1000 * solution.slip:.1f} mm.")
    return " ".join(sentences)


def stress_closure(solution: Solution) -> Figure:
    curves = {
        solution.case.stages.test: solution.curve,
        "compress, for strength": solution.strength_curve,
    }
    load = solution.case.stages.stress
    traces = [
        {
            "x": [1000 * p.closure for p in curve],
            "y": [p.stress for p in curve],
            "name": name,
            "mode": "lines+markers",
            "line": {"color": colour},
            "marker": {"size": 5},
        }
        for (name, curve), colour in zip(curves.items(), [INK, RISK_COLOURS["low"]], strict=True)
        if curve
    ]
    levels = [
        {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": level,
            "y1": level,
            "line": {"color": RISK_COLOURS["critical"], "width": 1, "dash": dash},
            "label": {"text": f"{name}, {level:.1f} MPa", "textposition": end},
        }
        for name, level, dash, end in [
            ("load", load, "dash", "end"),
            ("strength", solution.strength, "dot", "start"),
        ]
        if level
    ]
    highest = max([load or 0, *(p.stress for curve in curves.values() for p in curve)])
    stress = {"title": "Mean pillar stress, MPa", "range": [0, 1.12 * highest]}
    return figure(traces, "Closure of the pillar, mm", stress, shapes=levels, showlegend=True)


def _flat(values: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat = dict[str, str]()
    for name, value in values.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{name} ")
        elif value is not None and name != "outline":
            parts = value if isinstance(value, tuple) else [value]
            flat[prefix + name] = ", ".join(
                f"{p:.5g}" if isinstance(p, float) else str(p) for p in parts
            )
    return flat
