"""The parameters of a fit, and the flags that they stand for."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Values = float | Sequence[float] | NDArray[np.floating[Any]] | str | None


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Options:
    """What both estimators take. Each is the flag of the same name in `ridge fit --help`, or as noted."""

    formula: str | None = None
    fit_intercept: bool = True  # False adds "- 1" to the formula
    standardize: bool = True  # False is --no-standardize
    weights: str | None = None
    missing: Literal["error", "drop", "fill"] = "error"
    contrasts: Literal["treatment", "full"] | None = None
    level_case: Literal["merge", "keep"] | None = None
    unseen: Literal["error", "mean"] | None = None  # for predictions

    lam: Values = None  # --lambda
    lambda_scale: Literal["ridge", "glmnet"] | None = None
    select: Literal["reml", "loo", "cv", "gcv", "aic", "bic", "cp", "hkb", "lw"] | None = None
    df: float | None = None
    bound: float | None = None
    shared_lambda: bool = False

    folds: int | None = None
    fold_column: str | None = None
    group_column: str | None = None
    time_ordered: bool = False
    one_se: bool = False

    l1_ratio: Values = None
    penalty_factor: Mapping[str, float] | None = None
    lower: Mapping[str, float] | None = None
    upper: Mapping[str, float] | None = None
    penalty_matrix: str | os.PathLike[str] | None = None
    band: Mapping[str, str] | None = None

    kernel: Literal["linear", "poly", "rbf", "laplacian", "matern", "sigmoid"] | None = None
    gamma: Values = None
    degree: Values = None
    coef0: Values = None
    nu: Values = None
    length_scale: Values = None
    approx: Literal["nystrom", "fourier"] | None = None
    features: int | None = None

    inference: bool | None = None  # False is --no-inference
    solver: Literal["auto", "cholesky", "eigen", "svd", "cg", "cd", "lars", "gd"] | None = None
    seed: int | None = None
    threads: int | None = None
    memory: int | str | None = None


# scikit-learn gives "estimator" and "steps" meanings of its own, and Python does so for "lambda".
_RENAMED = {"lam": "lambda", "method": "estimator", "n_steps": "steps"}
_NEGATED = {"standardize": "no-standardize", "inference": "no-inference"}


def flags(parameters: Mapping[str, Any]) -> list[str]:
    """Return the flags of some parameters. Each is one word, --name=value, so a value stays a value."""
    return [word for name, value in parameters.items() if value is not None for word in _flag(name, value)]


def _flag(name: str, value: Any) -> Iterator[str]:
    flag = "--" + _RENAMED.get(name, name).replace("_", "-")
    if isinstance(value, bool | np.bool_):
        if not value and name in _NEGATED:
            yield "--" + _NEGATED[name]
        elif value and name != "standardize":
            yield flag
    elif isinstance(value, Mapping):
        yield from (f"{flag}={key}={item}" for key, item in value.items())
    elif name == "penalty_matrix" and os.fspath(value) not in ("diff1", "diff2"):
        yield f"{flag}={os.path.abspath(value)}"
    elif np.ndim(value) > 0:
        yield f"{flag}={','.join(repr(float(item)) for item in value)}"
    else:
        yield f"{flag}={value}"
