"""Counts and seeds as a script may give them, without the command line's own checks."""

import pytest
from conftest import SOUND, panel

import pillarwise

UNCERTAIN = SOUND | {"uncertain": {"ucs": {"sd": 10}}}


def test_a_whole_count_of_samples_may_be_a_float():
    found = pillarwise.montecarlo(UNCERTAIN, samples=1e2)
    assert found.to_dict() == pillarwise.montecarlo(UNCERTAIN, samples=100).to_dict()


@pytest.mark.parametrize("seed", [-1, 0.5])
def test_a_bad_seed_is_named(seed):
    with pytest.raises(pillarwise.InputError, match="seed"):
        pillarwise.montecarlo(UNCERTAIN, seed=seed)
    with pytest.raises(pillarwise.InputError, match="seed"):
        pillarwise.remediate(panel(2, 2), target_p_failure=0.01, seed=seed)
    with pytest.raises(pillarwise.InputError, match="seed"):
        pillarwise.train(panel(4, 4).assign(out=range(16)), "out", seed=seed)
