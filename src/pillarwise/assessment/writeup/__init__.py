"""From an evaluation to its register: the same results, as tables and words. Nothing here rates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pillarwise.assessment.addendum import Addendum, joined
from pillarwise.assessment.cautions import LARGE_COLLAPSE
from pillarwise.assessment.checks import MODES
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.loading import tributary_stress
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.register import (
    CHECK_FIGURES,
    COMPUTED_PREFIX,
    STRENGTH_PREFIX,
    Map,
    Register,
)
from pillarwise.assessment.writeup import basis
from pillarwise.assessment.writeup.checks import checks_addendum
from pillarwise.assessment.writeup.inputs import computed_inputs
from pillarwise.assessment.writeup.inspections import inspections_addendum
from pillarwise.assessment.writeup.log import log_addendum
from pillarwise.assessment.writeup.rows import pillar_rows, ranked
from pillarwise.learning.model import ORIGINS
from pillarwise.rock.arrays import Flags
from pillarwise.rock.formulas import SLENDER
from pillarwise.rock.quantities import DAMAGED
from pillarwise.wording import Danger, Decisive, agreeing, counted, listed, those_that_apply


def register_of(
    evaluation: Evaluation,
    preface: Sequence[str] = (),
    addenda: Sequence[Addendum] = (),
) -> Register:
    """The register of an evaluation.

    `preface` opens the findings. They go on with who must keep away, any large collapse, any
    contradiction with the inspections, the count of each risk, and what the `addenda` found.
    """
    mine = evaluation.mine
    ratings = evaluation.ratings
    ground = _ground_of(evaluation)
    own = _own_addendum(evaluation, ground)
    everything = joined([own, *addenda])
    rows = pillar_rows(mine, ratings, evaluation.methods, everything)
    pillars = ranked(rows.table)
    not_assessed = _listed_apart(evaluation, ~ratings.rated & ~mine.pillars.removed)
    notes = _notes(mine, taken=pillars.columns)
    unchecked = basis.not_checked(evaluation, with_surface=ground.has_surface)
    seed = None if evaluation.collapses is None else evaluation.collapses.seed
    findings = [
        *preface,
        *_keep_away(pillars, not_assessed),
        *own.findings,
        _count_in_words(pillars, not_assessed),
        *joined(addenda).findings,
    ]
    warnings = [*everything.warnings, *mine.account.warnings]
    assumptions = basis.assumptions(evaluation, everything.basis, unchecked, seed)
    assumptions.sort(key=lambda text: not isinstance(text, Decisive))
    return Register(
        pillars=_with_notes(pillars, notes),
        not_assessed=_with_notes(not_assessed, notes),
        removed=_with_notes(_listed_apart(evaluation, mine.pillars.removed), notes),
        findings=list(map(str, findings)),
        warnings=list(map(str, warnings)),
        understood=list(mine.account.understood),
        assumptions=list(map(str, assumptions)),
        dangers=frozenset(str(text) for text in findings + warnings if isinstance(text, Danger)),
        decisive=frozenset(str(text) for text in assumptions if isinstance(text, Decisive)),
        flag_texts=rows.flag_texts,
        not_checked=unchecked,
        source=dict(mine.account.source),
        site=mine.site,
        tables=dict(everything.tables),
        seed=seed,
        map=ground.map,
        computed=computed_inputs(pillars, mine).reset_index(drop=True),
        evaluation=evaluation,
    )


@dataclass(frozen=True)
class _Ground:
    """What the plans and the surface add to a register."""

    addenda: Sequence[Addendum] = ()
    map: Map | None = None
    has_surface: bool = False


def _ground_of(evaluation: Evaluation) -> _Ground:
    """The surface is left out where the collapses are, unless there are assets on it."""
    assets = evaluation.mine.assets
    if not evaluation.plans and assets is None:
        return _Ground()
    from pillarwise.assessment.surface import surface_of
    from pillarwise.assessment.writeup.collapses import collapses_addendum
    from pillarwise.assessment.writeup.plans import loads_addendum, map_of
    from pillarwise.assessment.writeup.surface import areas_addendum, assets_addendum

    addenda = []
    if evaluation.plans:
        addenda += [loads_addendum(evaluation), collapses_addendum(evaluation)]
    surface = None
    if evaluation.collapses is not None or assets is not None:
        surface = surface_of(evaluation)
        addenda.append(areas_addendum(evaluation, surface))
    if surface is not None and assets is not None:
        addenda.append(assets_addendum(evaluation, surface, assets))
    plan_map = map_of(evaluation, surface) if evaluation.plans else None
    return _Ground(addenda, plan_map, has_surface=surface is not None)


def _own_addendum(evaluation: Evaluation, ground: _Ground) -> Addendum:
    """What the evaluation itself adds to the rows, in the order in which its findings are told."""
    return joined(
        [
            _of_groups(evaluation),
            checks_addendum(evaluation),
            *ground.addenda,
            inspections_addendum(evaluation),
            log_addendum(evaluation),
        ]
    )


def _listed_apart(evaluation: Evaluation, rows: Flags) -> pd.DataFrame:
    """Rows that are not ranked, each with its reason."""
    pillars = evaluation.mine.pillars
    faults = evaluation.mine.account.faults
    troubles = evaluation.ratings.resistance.trouble
    observed = pillars.words["observed"]

    def reason(i: int) -> str:
        if pillars.removed[i]:
            in_fact = i in evaluation.mine.account.extracted
            return "Extracted, as the input says." if in_fact else "Taken away, as a what-if."
        if i in faults:
            text = faults[i]
        elif troubles[i]:
            text = f"row {pillars.rows[i]}: the simulation gave no answer: {troubles[i]}"
        else:
            text = f"row {pillars.rows[i]}: the computation gave no number"
        return f"{text}. It is observed as {observed[i]}" if observed[i] in DAMAGED else text

    columns = {
        "id": pillars.ids[rows],
        "row": pillars.rows[rows],
        "reason": pd.Series(list(map(reason, np.flatnonzero(rows).tolist())), dtype=object),
        "observed": np.where(pillars.given("observed"), observed, np.nan)[rows],
    }
    return pd.DataFrame(columns).set_axis(np.flatnonzero(rows))


def _notes(mine: Mine, taken: pd.Index) -> pd.DataFrame:
    """The input's own further columns, by position. One that is named like a result is renamed."""
    results = {*taken, "strengths", "checks", "mode", "version", "format"}
    results |= {f"{mode}_{figure}" for mode in MODES for figure in CHECK_FIGURES}
    columns = {}
    for name, cells in mine.account.notes.items():
        plain = name.casefold().replace(" ", "_")
        clashes = plain in results or plain.startswith((STRENGTH_PREFIX, COMPUTED_PREFIX))
        columns[f"input {name}" if clashes else name] = np.where(cells == "", np.nan, cells)
    return pd.DataFrame(columns, np.arange(len(mine.pillars))).infer_objects()


def _with_notes(rows: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([rows, notes.loc[rows.index]], axis=1).reset_index(drop=True)


def _keep_away(pillars: pd.DataFrame, not_assessed: pd.DataFrame) -> list[str]:
    closed = [
        *pillars["id"][pillars["risk"] == "critical"].tolist(),
        *not_assessed["id"][not_assessed["observed"].isin(DAMAGED)].tolist(),
    ]
    rooms = f"the rooms round {agreeing(len(closed), 'it', 'them')}"
    return those_that_apply(
        (closed, Danger(f"Keep people away from {listed(closed)}, and out of {rooms}."))
    )


def _count_in_words(pillars: pd.DataFrame, not_assessed: pd.DataFrame) -> str:
    critical, high = (int((pillars["risk"] == risk).sum()) for risk in ("critical", "high"))
    text = (
        f"Of {counted(len(pillars) + len(not_assessed), 'pillar')}, {critical:,} "
        f"{agreeing(critical, 'is', 'are')} at critical risk and {high:,} at high risk."
    )
    if len(not_assessed):
        text += f" {len(not_assessed):,} could not be assessed, and must not be taken as safe."
    return text


def _of_groups(evaluation: Evaluation) -> Addendum:
    """What many rows share, and no figure shows: slenderness, a doubtful stress, a made-up model."""
    ratings = evaluation.ratings
    model = evaluation.methods.model
    pillars = ratings.pillars
    placed = evaluation.mine.placed
    clustered = ratings.flagged("slender_cluster") & ~pillars.removed
    side_by_side = int((clustered & placed).sum())
    unplaced = int((clustered & ~placed).sum())
    slender = pillars.slender & ~pillars.removed & ~pillars.in_stope
    treated = pillars.treated
    lighter = ratings.flagged("below_tributary") & ratings.rated
    tributary_fos = ratings.strengths.governing / tributary_stress(pillars, ratings.loads)
    history = f"Groups of {LARGE_COLLAPSE} or more have collapsed together, with an air blast"
    return Addendum(
        findings=those_that_apply(
            (
                side_by_side,
                f"{side_by_side:,} slender pillars stand side by side, and could collapse together "
                "whatever their FoS.",
            ),
            (
                unplaced,
                f"{unplaced:,} slender pillars are taken to stand side by side, since no positions are "
                "given. They could collapse together whatever their FoS.",
            ),
        ),
        warnings=those_that_apply(
            (
                clustered.any() or (slender.sum() >= LARGE_COLLAPSE and not placed.all()),
                Danger(f"Risk of massive collapse, among pillars of w/h <= {SLENDER}. {history}."),
            ),
            (
                lighter.any(),
                f"The given stress of {counted(lighter.sum(), 'pillar')} is well under the tributary "
                f"stress, by which the FoS is as low as {tributary_fos[lighter].min(initial=np.inf):.2f}. "
                "Check where it comes from.",
            ),
            (
                treated.any(),
                f"The work planned for {counted(treated.sum(), 'pillar')} is taken as done. These "
                "ratings hold only once it is.",
            ),
            (model is not None and model.cases.origin == "synthetic", ORIGINS["synthetic"]),
        ),
    )
