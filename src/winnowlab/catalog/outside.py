"""Users' own functions and scikit-learn objects, as methods."""

from typing import Any

from winnowlab.core.errors import InputError
from winnowlab.core.method import Method
from winnowlab.learners.estimator import Estimator
from winnowlab.rankers.function import ScoringFunction
from winnowlab.selectors.outside import OutsideSelector


def adapt(given: Any, kind: type[Method]) -> Method:
    wanted = getattr(kind, "kind", "method")
    if isinstance(given, type):
        raise InputError(f"{given.__name__} is a class; give one made from it, as in {given.__name__}()")
    if hasattr(given, "get_support") and wanted in ("selector", "method"):
        return OutsideSelector(given)
    if hasattr(given, "fit") and hasattr(given, "predict") and wanted in ("learner", "method"):
        return Estimator(given)
    if callable(given) and wanted in ("ranker", "selector", "method"):
        return ScoringFunction(given)
    if hasattr(given, "shape"):
        raise InputError(f"an array stands where the {wanted} belongs; name the classes or numbers, as in target=y")
    raise InputError(f"{' '.join(repr(given).split())[:80]} is not a {wanted}; `winnowlab methods` lists those")
