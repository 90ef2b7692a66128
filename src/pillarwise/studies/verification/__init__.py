"""`verify`: the solvers against closed forms and published results."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike
from pillarwise.progress import listener
from pillarwise.report.document import Document, Section
from pillarwise.studies.verification import (
    ground,
    joint_table,
    one_zone,
    panel_in_3d,
    panels,
    pillars,
    plasticity,
    random_cases,
    structure,
)
from pillarwise.workflows.documents import publish

SUITES = (
    one_zone.checks,
    plasticity.checks,
    pillars.statics,
    pillars.other_programs,
    pillars.calibration,
    pillars.knobs,
    structure.joints,
    structure.fabric,
    structure.bands,
    structure.dipping,
    structure.outlines,
    structure.finer_zones,
    random_cases.checks,
    panels.closed_forms,
    panels.layouts,
    panels.cascades,
    panel_in_3d.checks,
    ground.roofs_and_troughs,
    ground.floors,
    ground.collapses,
)


@dataclass(kw_only=True)
class Verification(Document):
    """It has `passed` if every check that was run did."""

    passed: bool


def verify(
    quick: bool = False, out: PathLike | None = None, only: Sequence[str] = ()
) -> Verification:
    """Run every check, or `only` the groups named; `quick` uses coarser meshes and fewer pillars."""
    groups = {suite: suite.__module__.rpartition(".")[2] for suite in SUITES}
    if unknown := [name for name in only if name not in groups.values()]:
        known = ", ".join(dict.fromkeys(groups.values()))
        raise InputError(f"'{unknown[0]}' is no group of checks; there are {known}")
    suites = [suite for suite, group in groups.items() if not only or group in only]
    checks = [
        check
        for suite in listener().track(suites, len(suites), "Verifying")
        for check in suite(quick)
    ]
    rows = [asdict(check) | {"error": check.error, "passed": check.passed} for check in checks]
    failed = sum(not check.passed for check in checks)
    verdict = f"{len(checks) - failed} checks pass and {failed} fail."
    if only:
        verdict += f" Only these groups were run: {', '.join(only)}."
    sections = [Section("Checks", [verdict], {"checks": pd.DataFrame(rows)})]
    if not quick and not only:
        text = (
            "Simulated strength of square pillars over Lunder-Pakalnis, which ignores GSI. The agreement "
            "at GSI 75 is calibration, not proof."
        )
        ratios = pd.DataFrame(pillars.strength_ratios()).round(2)
        sections.append(Section("Calibration", [text], {"calibration": ratios}))
        joints = {"joints": joint_table.beside_niosh()}
        sections.append(Section("Joints", [joint_table.EXPLANATION], joints))
    return publish(Verification("Verification", sections, passed=not failed), out)
