"""Study files, for `sweep`, and the uncertain inputs of a Monte Carlo file. Both are TOML."""

from collections.abc import Mapping
from typing import Any

from pillarwise.errors import InputError, located
from pillarwise.files.disk import PathLike
from pillarwise.files.settings.documents import section, toml_document
from pillarwise.rock.distributions import PARAMETERS, Distribution
from pillarwise.rock.quantities import CASE_KEYS, checked, plain_key, require_known
from pillarwise.rock.quantity import Quantity, by_name
from pillarwise.simulation.study import MAX_RUNS, Span, Study

STUDY_KEYS = by_name(
    Quantity(
        "design",
        "How the runs are laid out",
        kind="choice",
        default="grid",
        words={"grid": (), "lhs": ("latin hypercube", "latin"), "sobol": ()},
    ),
    Quantity(
        "runs",
        "Number of runs, except in a grid",
        low=1,
        high=MAX_RUNS,
        kind="whole",
        default=Study.runs,
    ),
    Quantity("seed", "Random seed", low=0, high=2**32 - 1, kind="whole", default=Study.seed),
)
_SPAN_KEYS = by_name(
    Quantity("count", "", "", 1, MAX_RUNS, kind="whole"),
    Quantity("scale", "", kind="choice", words={"linear": (), "log": ()}),
)
_KIND = Quantity("distribution", "", kind="choice", words=dict.fromkeys(PARAMETERS, ()))


def read_study(source: PathLike | Mapping[str, Any]) -> Study:
    with toml_document(source) as document:
        fixed = checked(section(document, "fixed"), CASE_KEYS)
        varied = _by_key(section(document, "vary"), fixed)
        if stray := [name for name in document if name in CASE_KEYS]:
            raise InputError(f"put {', '.join(stray)} under a line that reads [fixed] or [vary]")
        keys: dict[str, Any] = {"design": "grid"} | checked(document, STUDY_KEYS)
        if not varied:
            raise InputError("nothing varies; add a line [vary], and below it ucs = [50, 200]")
        if keys["design"] == "grid" and "runs" in keys:
            raise InputError('runs needs design = "lhs" or "sobol"; a grid sets its own number')
        vary = {n: _values(CASE_KEYS[n], v, keys["design"] == "grid") for n, v in varied.items()}
        return Study(fixed=fixed, vary=vary, **keys)


def read_uncertain(
    source: PathLike | Mapping[str, Any],
) -> tuple[dict[str, Any], dict[str, Distribution]]:
    """The keys of a case file, and the distributions under its [uncertain]."""
    with toml_document(source) as document:
        uncertain = _by_key(section(document, "uncertain"), {})
        keys = checked(document, CASE_KEYS)
        return keys, {n: _distribution(CASE_KEYS[n], v, keys.get(n)) for n, v in uncertain.items()}


def _by_key(values: Mapping[str, Any], taken: Mapping[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in values.items():
        require_known(name := plain_key(key), CASE_KEYS)
        if name in found or name in taken:
            raise InputError(f"{name} is given twice")
        found[name] = value
    return found


def _values(quantity: Quantity, given: Any, grid: bool) -> Span | list[Any]:
    """Outside a grid, two numbers are a range and any other list is a choice."""
    if isinstance(given, list | tuple) and given:
        if grid or len(given) != 2 or not quantity.numeric:
            return list(dict.fromkeys(quantity.check(value) for value in given))
        given = {"low": given[0], "high": given[1]}
    with located(quantity.name):
        if not isinstance(given, Mapping) or not quantity.numeric:
            raise InputError("give a list, such as [50, 100], or {low = 50, high = 200}")
        keys = checked(given, _SPAN_KEYS | {"low": quantity, "high": quantity})
        if not keys.get("low", quantity.high) < keys.get("high", quantity.low):
            raise InputError("give low and high, with low the smaller")
        if (log := keys.get("scale") == "log") and keys["low"] <= 0:
            raise InputError("a log scale cannot start at 0")
        return Span(keys["low"], keys["high"], log, keys.get("count"))


def _distribution(quantity: Quantity, given: Any, central: float | None) -> Distribution:
    with located(quantity.name):
        if not isinstance(given, Mapping) or quantity.kind != "number":
            raise InputError('give a number\'s distribution, as {distribution = "normal", sd = 10}')
        spread = Quantity("sd", "", quantity.unit, 0, quantity.high - quantity.low)
        known = dict.fromkeys(("mean", "mode", "low", "high"), quantity)
        keys = checked(given, known | {"distribution": _KIND, "sd": spread})
        kind = keys.pop("distribution", "normal")
        if central is not None:
            for name in {"mean", "mode"}.intersection(PARAMETERS[kind]):
                keys.setdefault(name, central)
        if set(keys) != set(PARAMETERS[kind]):
            raise InputError(f"a {kind} distribution takes {', '.join(PARAMETERS[kind])}")
        return Distribution(kind, **{"low": quantity.low, "high": quantity.high} | keys)
