"""Which hard-rock mine pillars are at risk, why, how surely, and what to do."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pillarwise.errors import InputError
from pillarwise.version import VERSION

if TYPE_CHECKING:
    from pillarwise.workflows.assess import assess
    from pillarwise.workflows.design import design
    from pillarwise.workflows.explain import explain
    from pillarwise.workflows.fieldsheet import fieldsheet
    from pillarwise.workflows.history import history
    from pillarwise.workflows.montecarlo import montecarlo
    from pillarwise.workflows.predict import predict
    from pillarwise.workflows.recover import recover
    from pillarwise.workflows.remediate import remediate
    from pillarwise.workflows.simulate import simulate
    from pillarwise.workflows.sweep import sweep
    from pillarwise.workflows.train import train
    from pillarwise.workflows.withdraw import withdraw

__all__ = [
    "InputError",
    "assess",
    "design",
    "explain",
    "fieldsheet",
    "history",
    "montecarlo",
    "predict",
    "recover",
    "remediate",
    "simulate",
    "sweep",
    "train",
    "withdraw",
]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    """Load a workflow, and the heavy libraries behind it, on first use."""
    if name in __all__:
        return getattr(import_module(f"pillarwise.workflows.{name}"), name)
    raise AttributeError(f"module 'pillarwise' has no attribute {name!r}")
