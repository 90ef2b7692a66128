"""Model files: versioned JSON. Only declared learners and settings are accepted, so none runs code."""

import hashlib
import json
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
from pillarwise.progress import listener
from pillarwise.version import VERSION

FORMAT = 1
_KIND = "pillarwise model"
_REMEMBERED = 20  # predictions, by which a refit under other libraries is checked


def model_text(model: Model) -> str:
    cases, body = model.cases, asdict(model)
    inputs = np.where(np.isnan(cases.inputs), None, cases.inputs)  # type: ignore[call-overload]
    body["cases"] |= {"inputs": inputs.tolist(), "outputs": cases.outputs.tolist()}
    body["remembered"] = model.predict(cases.inputs[:_REMEMBERED]).tolist()
    stamp = {"kind": _KIND, "format": FORMAT, "version": VERSION, "sha256": _digest(body)}
    return json.dumps(stamp | {"model": body}, allow_nan=False) + "\n"


def read_model(source: PathLike | Model) -> Model:
    if isinstance(source, Model):
        return source
    data = read_bytes(Path(source))
    with located(Path(source).name):
        try:
            stored = json.loads(data)
            if stored["kind"] == _KIND and stored["format"] != FORMAT:
                raise InputError(f"model format {stored['format']!r} needs a later pillarwise")
            if stored["kind"] != _KIND or stored["sha256"] != _digest(stored["model"]):
                raise ValueError("its contents do not match its checksum")
            remembered = np.array(stored["model"].pop("remembered"), dtype=float)
            model = _rebuilt(stored["model"])
            drift = np.abs(model.predict(model.cases.inputs[:_REMEMBERED]) - remembered).max()
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"not a model file, or a damaged one ({error!s:.120})") from None
    if drift > 0.01 * (1 if model.cases.levels else np.ptp(model.cases.outputs)):
        listener().notice(
            f"Refitted with today's libraries, this model differs by up to {drift:.2g} from when it "
            "was saved. Train it again to renew its scores."
        )
    return model


def _digest(body: Any) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _rebuilt(body: dict[str, Any]) -> Model:
    stored = body["cases"]
    levels, rows = len(stored["levels"]), len(stored["ids"])
    inputs = np.array(stored["inputs"], dtype=float).reshape(rows, len(stored["features"]))
    outputs = np.array(stored["outputs"], dtype=np.intp if levels else float).reshape(rows)
    body["cases"] = Cases(**stored | {"inputs": inputs, "outputs": outputs})
    model = Model(**body)
    if levels and model.learner == BLEND:
        space, most_rows = blend.SPACE, MAX_ROWS
    else:
        learner = (CLASSIFIERS if levels else REGRESSORS)[model.learner]
        space, most_rows = dict(learner.space), learner.most_rows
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
