"""What an analysis adds to a register."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pillarwise.assessment.cautions import Caution


@dataclass(frozen=True)
class Addendum:
    """`columns` and `remarks` run over all the pillars; a remark raises no risk. `findings` are for
    the head of the result, and `basis` for its assumptions."""

    columns: Mapping[str, Any] = field(default_factory=dict)
    remarks: Sequence[Caution] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    findings: Sequence[str] = ()
    warnings: Sequence[str] = ()
    basis: Sequence[str] = ()


def joined(addenda: Iterable[Addendum]) -> Addendum:
    parts = list(addenda)
    return Addendum(
        columns={name: column for part in parts for name, column in part.columns.items()},
        remarks=[remark for part in parts for remark in part.remarks],
        tables={name: table for part in parts for name, table in part.tables.items()},
        findings=[text for part in parts for text in part.findings],
        warnings=[text for part in parts for text in part.warnings],
        basis=[text for part in parts for text in part.basis],
    )
