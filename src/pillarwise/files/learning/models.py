"""Model files: versioned JSON. Only declared learners and settings are accepted, so none runs code."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from pillarwise.errors import InputError, located
from pillarwise.files.disk import PathLike, read_bytes
from pillarwise.learning import blend
from pillarwise.learning.classifiers import CLASSIFIERS
from pillarwise.learning.learner import MAX_ROWS
from pillarwise.learning.model import BLEND, ORIGINS, Cases, Model
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.rock.arrays import Floats
from pillarwise.version import VERSION
from pillarwise.wording import option

FORMAT = 1
_KIND = "pillarwise model"
_REMEMBERED = 20  # predictions, by which a refit under other libraries is checked
_MOST_DRIFT = 0.01  # in a probability, or as a share of the range of a number


def model_text(model: Model) -> str:
    cases = model.cases
    body = asdict(model)
    inputs = np.where(np.isnan(cases.inputs), None, cases.inputs)  # type: ignore[call-overload]
    body["cases"] |= {"inputs": inputs.tolist(), "outputs": cases.outputs.tolist()}
    body["remembered"] = model.predict(cases.inputs[:_REMEMBERED]).tolist()
    stamp = {"kind": _KIND, "format": FORMAT, "version": VERSION, "sha256": _digest(body)}
    # Beside the body, where 0.1.0 passes over it.
    between = model.predict(_between_rows(cases)).tolist()
    return json.dumps(stamp | {"model": body, "between": between}, allow_nan=False) + "\n"


def read_model(source: PathLike | Model) -> Model:
    """Refit a saved model. One that no longer predicts what it did is refused: its scores and its
    thresholds would belong to another model."""
    if isinstance(source, Model):
        return source
    data = read_bytes(Path(source))
    with located(Path(source).name):
        with _damage_named():
            stored = _verified(data)
            model = _rebuilt(stored["model"])
            drift = _drift(model, stored)
        scale = 1 if model.cases.levels else np.ptp(model.cases.outputs)
        if not drift <= _MOST_DRIFT * scale:  # NaN is refused too
            raise InputError(
                f"refitted with today's libraries, this model's predictions differ by up to {drift:.2g} "
                "from when it was saved, so its scores no longer hold. Train it again: give this file "
                f"to train in place of a table, with {option('learner')} {model.learner} and a new "
                f"{option('out')}"
            )
    return model


def saved_cases(source: object) -> Cases | None:
    """The training rows of a model file, with no refit; None if `source` is anything else."""
    if not isinstance(source, str | os.PathLike):
        return None
    data = read_bytes(Path(source))
    if not (data.lstrip().startswith(b"{") and f'"{_KIND}"'.encode() in data):
        return None
    with located(Path(source).name), _damage_named():
        return _rebuilt(_verified(data)["model"]).cases


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"not a model file, or a damaged one ({error!s:.120})") from None


def _verified(data: bytes) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(data)
    if stored["kind"] == _KIND and stored["format"] != FORMAT:
        raise InputError(f"model format {stored['format']!r} needs a later pillarwise")
    if stored["kind"] != _KIND or stored["sha256"] != _digest(stored["model"]):
        raise ValueError("its contents do not match its checksum")
    return stored


def _between_rows(cases: Cases) -> Floats:
    """Points between training rows from all over the table. A tree gives back its own rows however it
    was grown, so those cannot show that it has changed. Halfway would fall on its splits."""
    rows = np.linspace(0, len(cases.ids) - 1, _REMEMBERED + 1).astype(int)
    return np.asarray(0.618 * cases.inputs[rows[:-1]] + 0.382 * cases.inputs[rows[1:]])


def _drift(model: Model, stored: dict[str, Any]) -> float:
    """The greatest difference from the saved predictions. Files of 0.1.0 have none `between` rows."""
    inputs = model.cases.inputs[:_REMEMBERED]
    saved = stored["model"]["remembered"]
    if "between" in stored:
        inputs = np.vstack([inputs, _between_rows(model.cases)])
        saved = saved + stored["between"]
    found = model.predict(inputs)
    return float(np.abs(found - np.array(saved, dtype=float).reshape(found.shape)).max())


def _digest(body: Any) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _rebuilt(body: dict[str, Any]) -> Model:
    stored = body["cases"]
    levels = len(stored["levels"])
    rows = len(stored["ids"])
    inputs = np.array(stored["inputs"], dtype=float).reshape(rows, len(stored["features"]))
    outputs = np.array(stored["outputs"], dtype=np.intp if levels else float).reshape(rows)
    cases = Cases(**stored | {"inputs": inputs, "outputs": outputs})
    fields = {name: value for name, value in body.items() if name not in ("cases", "remembered")}
    model = Model(cases, **fields)
    if levels and model.learner == BLEND:
        space = blend.SPACE
        most_rows = MAX_ROWS
    else:
        learner = (CLASSIFIERS if levels else REGRESSORS)[model.learner]
        space = dict(learner.space)
        most_rows = learner.most_rows
    sound = (
        all(space[name].allows(value) for name, value in model.settings.items())
        and rows <= most_rows
        and stored["origin"] in ORIGINS
        and len(model.thresholds) == levels
        and (not levels or set(outputs.tolist()) <= set(range(levels)))
    )
    if not sound:
        raise ValueError("a setting is out of range")
    return model
