"""The field sheet on paper: numbered plans with the closed ground, and a list to fill in."""

from pillarwise.assessment.register import Register, records
from pillarwise.decisions.rounds import ACCESS, KEEP_OUT, Round
from pillarwise.report.pages import render
from pillarwise.report.paper import plan_keys

_HATCH = "repeating-linear-gradient(135deg, #b2182b 0 1.5px, #fff 0 4px)"


def fieldsheet_page(register: Register, visit: Round) -> str:
    plans = []
    if register.map is not None:
        from pillarwise.report.fieldsheet_plans import numbered_plans

        plans = list(numbered_plans(register, visit))
    used = " ".join(set(visit.pillars["access"]))
    return render(
        "fieldsheet.html",
        register=register,
        rows=records(visit.pillars),
        plans=plans,
        keys={"keep out": _HATCH} | plan_keys(register),
        access={name: text for name, text in ACCESS.items() if name in used},
        keep_out=KEEP_OUT,
        closed=sorted(visit.pillars["id"][visit.pillars["access"] == KEEP_OUT]),
    )
