"""The page of one pillar in a register."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from pillarwise.assessment.actions import ACTIONS
from pillarwise.assessment.anchors import OF_KIND
from pillarwise.report.document import Section
from pillarwise.rock.formulas import METHODS
from pillarwise.wording import chance, those_that_apply

if TYPE_CHECKING:
    from pillarwise.simulation.solution import Solution

_WHEN_IT_APPLIES = {
    "esterhuizen": "it is for slender or jointed room pillars",
    **dict.fromkeys(OF_KIND, "it is for another kind of pillar"),
}


def advice(pillar: Mapping[str, Any]) -> list[str]:
    """What to do about a pillar, and how much it has in hand."""
    action = pillar.get("action")
    months = pillar.get("inspection_months")
    measure = pillar.get("measure_next")
    has_margin = (
        pillar["fos"] > 1
        and pillar["risk"] != "critical"
        and pillar.get("mode") in (None, "pillar")
    )
    return those_that_apply(
        (action, f"Action: {action}. {ACTIONS.get(action or '')}"),
        (months, f"Months between inspections: {months or 0:g}."),
        (measure, f"The measurement most likely to change its rating: {measure}."),
        (
            has_margin,
            f"It reaches FoS 1 after losing {pillar['margin_width']:.2f} m of width, or "
            f"{pillar['margin_strength']:.0%} of its strength.",
        ),
    )


def load_in_words(pillar: Mapping[str, Any]) -> str:
    """Where a pillar's load comes from, and what the other way of finding it gives."""
    stress = pillar["stress"]
    tributary = pillar.get("tributary_stress")
    elastic = pillar.get("panel_stress")
    by_area = "its tributary area"
    if tributary is not None and pillar.get("depth") is not None:
        by_area += (
            f", at a depth of {pillar['depth']:.0f} m and {pillar['extraction']:.0%} extraction"
        )
        if pillar.get("area") is not None:
            by_area += " (with the ground of any failed or missing neighbour)"
    origins = {
        "given": "is the stress that was given",
        "tributary": f"is the weight over {by_area}",
        "whole_mine": "comes from the whole-mine model, which counts what its neighbours shed",
    }
    origin = pillar["stress_from"]
    shed = pillar.get("shed_stress") or 0
    text = f"Its load of {stress:.1f} MPa {origins[origin]}"
    if shed > 0.05:
        text += f", with {shed:.1f} MPa that failures shed on it"
    sentences = [f"{text}."]
    if origin != "tributary" and tributary is not None:
        sentences.append(f"By {by_area}, it would be {tributary:.1f} MPa.")
    if pillar.get("observed") == "failed":
        sentences.append(
            "That is what it would bear if it stood: having failed, it sheds its load."
        )
    elif origin == "tributary" and elastic is not None:
        sentences.append(f"The whole-mine model gives {elastic:.1f} MPa; the higher governs.")
    if pillar.get("cascade_step") == 1:
        sentences.append("It fails outright, so that is before any later failure sheds more on it.")
    elif (pillar.get("cascade_step") or 0) > 1:
        sentences.append(f"That is once others have failed, at step {pillar['cascade_step']:.0f}.")
    return " ".join(sentences)


def _methods_that_apply(pillar: Mapping[str, Any], formula: str) -> set[str]:
    applies = {formula, pillar["method"], "simulation"}
    of_kind = {name for name, kinds in OF_KIND.items() if pillar.get("kind") in kinds}
    if of_kind or formula not in pillar["strengths"]:
        applies |= of_kind
        if formula != "hedley_grant":
            applies.add("lunder_pakalnis")
    if of_kind:
        applies.discard("esterhuizen")
    elif "slender" in pillar["flags"] or pillar.get("ldf") is not None:
        applies.add("esterhuizen")
    return applies


def views(pillar: Mapping[str, Any], formula: str) -> pd.DataFrame:
    """The formulas, the simulation and the trained model, side by side. `formula` is the site's."""
    applies = _methods_that_apply(pillar, formula)

    def role(name: str, strength: float) -> str:
        if name == pillar["method"]:
            return "governs"
        if name not in applies:
            return f"does not apply: {_WHEN_IT_APPLIES.get(name, 'it is not the formula of this site')}"
        if name == "simulation":
            return "no second opinion: it only corrects the formula, and here takes nothing off"
        if round(strength, 1) < round(pillar["strength"], 1):
            return "does not apply as it stands: the simulation corrects it for support"
        return (
            "applies, but is not the lowest" if strength > pillar["strength"] * 1.0005 else "agrees"
        )

    rows = [
        {
            "view": METHODS[name].title,
            "strength_MPa": f"{strength:.1f}",
            "fos": f"{strength / pillar['stress']:.2f}",
            "finding": role(name, strength),
        }
        for name, strength in pillar["strengths"].items()
        if METHODS[name].may_govern or name in applies
    ]
    rows += [
        {
            "view": mode.capitalize(),
            "fos": f"{check['fos']:.2f}",
            "finding": f"P(failure) {chance(check['p_failure'])}",
        }
        for mode, check in pillar["checks"].items()
    ]
    if "simulation" not in pillar["strengths"]:
        rows.append({"view": METHODS["simulation"].title, "finding": "needs gsi"})
    learned = "outside its data" if "model_outside" in pillar["flags"] else "none applied"
    if state := pillar.get("model_state"):
        learned = f"{state}, P(failure) {chance(pillar['model_p_failure'])}"
    return pd.DataFrame([*rows, {"view": "Trained model", "finding": learned}])


def simulation_in_words(solution: "Solution") -> str:
    """For a simulation at the rated FoS. It gives no figure that the register has another of."""
    if solution.fields is None:
        return f"The simulation gave no answer ({solution.status})."
    if solution.status == "collapse":
        return "Collapse: simulated with its rated strength, the pillar cannot carry its load."
    if solution.fos is not None and solution.fos < 1:
        return (
            "The simulation is at the point of collapse. Its FoS is under 1, so treat it as failed."
        )
    core = "runs" if solution.fields.core_yielded else "does not run"
    return (
        "Equilibrium: simulated with its rated strength, the pillar carries its load, and yield "
        f"{core} through its core."
    )


def pillar_section(
    pillar: Mapping[str, Any], formula: str, solution: "Solution | None", remark: str = ""
) -> Section:
    sizes = f"It is {pillar['width']:.3g} m wide and {pillar['height']:.3g} m high. "
    page = Section(
        f"Pillar {pillar['id']}: {pillar['risk']}",
        [
            f"{sizes}{pillar['reason']} P(failure): {chance(pillar['p_failure'])}.",
            load_in_words(pillar),
            " ".join(advice(pillar)),
        ],
        {"views": views(pillar, formula)},
    )
    if solution is None:
        page.text.append(remark)
        return page
    from pillarwise.report import sections

    page.text.append(simulation_in_words(solution))
    if solution.fields is not None:
        page.figures = {"Plastic zone": sections.plastic_zone(solution.fields)}
        if solution.case.has_structure:  # the rock of a pillar that slides is hardly stressed
            page.figures["Movement across the width"] = sections.movement(solution.fields)
        else:
            page.figures["Strength / stress"] = sections.strength_ratio(solution.fields)
    return page
