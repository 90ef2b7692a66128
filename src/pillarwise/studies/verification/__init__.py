"""`verify`: the solvers against closed forms and published results."""

from dataclasses import asdict

import pandas as pd

from pillarwise.files.disk import PathLike
from pillarwise.progress import listener
from pillarwise.report.document import Document, Section
from pillarwise.studies.verification import one_zone, panels, pillars, plasticity
from pillarwise.workflows.documents import publish

SUITES = (
    one_zone.checks, plasticity.checks, pillars.statics, pillars.other_programs, pillars.calibration,
    pillars.knobs, panels.closed_forms, panels.layouts, panels.cascades,
)  # fmt: skip


def verify(quick: bool = False, out: PathLike | None = None) -> Document:
    """Run every check; `quick` uses coarser meshes and fewer pillars."""
    checks = [
        check
        for suite in listener().track(SUITES, len(SUITES), "Verifying")
        for check in suite(quick)
    ]
    rows = [asdict(check) | {"error": check.error, "passed": check.passed} for check in checks]
    failed = sum(not check.passed for check in checks)
    verdict = f"{len(checks) - failed} checks pass and {failed} fail."
    sections = [Section("Checks", [verdict], {"checks": pd.DataFrame(rows)})]
    if not quick:
        text = (
            "Simulated strength of square pillars over Lunder-Pakalnis, which ignores GSI. The agreement "
            "at GSI 75 is calibration, not proof."
        )
        ratios = pd.DataFrame(pillars.strength_ratios()).round(2)
        sections.append(Section("Calibration", [text], {"calibration": ratios}))
    return publish(Document("Verification", sections, {"passed": not failed}), out)
