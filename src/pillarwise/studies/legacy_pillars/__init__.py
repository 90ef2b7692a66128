"""`reproduce legacy-pillars`: "Dual Perspectives: Safety Assessment of Legacy Pillars via Numerical
Simulation and Artificial Intelligence Techniques", beside its printed values."""

from pillarwise.files.disk import PathLike
from pillarwise.report.document import Document
from pillarwise.studies.legacy_pillars import series
from pillarwise.studies.legacy_pillars.learning import learning
from pillarwise.workflows.documents import publish


def reproduce(out: PathLike | None = None, quick: bool = False) -> Document:
    """`quick` has a small search in place of the paper's four populations, and fewer samples."""
    trends, cuts = series.parameter_series()
    *models, sampled = learning(quick)
    sections = [trends, series.cell_against_section(), *models, series.fankou(), sampled, cuts]
    return publish(Document("The legacy-pillar paper, reproduced", sections), out)
