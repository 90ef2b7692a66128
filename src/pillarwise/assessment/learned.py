"""The third view: a model trained on case histories. It can only worsen a rating."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.loading import Loads, as_loaded
from pillarwise.assessment.pillars import Pillars
from pillarwise.learning.metrics import likeliest
from pillarwise.learning.model import Model
from pillarwise.rock import layout
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats
from pillarwise.rock.quantities import COLUMNS, STATES


@dataclass(frozen=True)
class LearnedView(ByPillar):
    """The model's `inputs`, and its `chances` of each state: NaN where it was not `asked`."""

    inputs: Floats
    asked: Flags
    chances: Floats

    @property
    def p_failure(self) -> Floats:
        return self.chances[:, STATES.index("failed")]

    @property
    def p_stable(self) -> Floats:
        return self.chances[:, STATES.index("stable")]

    def calls(self, state: str) -> Flags:
        """The pillars whose likeliest state, by the model, is this one."""
        return np.asarray(self.asked & (likeliest(self.chances) == STATES.index(state)))


def pillar_features(given: Mapping[str, Floats], banded: Flags) -> Columns:
    """Every quantity as a model takes it: as `assess` settles it, and finite."""
    sizes = layout.resolve(given)
    return {
        **given,
        "width": sizes.width,
        "height": sizes.height,
        "stress": sizes.stress,
        "width_to_height": sizes.width / sizes.height,
        "length": np.minimum(sizes.length, COLUMNS["length"].high),
        "weak_band": banded.astype(float),
    }


def learned_view(model: Model, pillars: Pillars, loads: Loads) -> LearnedView:
    values = pillar_features(as_loaded(pillars, loads), pillars.has_any_band)
    values |= {"stress": loads.stress, **pillars.features}
    inputs = np.column_stack([values[name] for name in model.cases.features])
    asked = np.asarray(~model.lacks(inputs).any(1))
    chances = np.full((len(asked), len(STATES)), np.nan)
    chances[asked] = model.predict(inputs[asked])
    return LearnedView(inputs, asked, chances)
