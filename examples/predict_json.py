"""Predicts from what `ridge export --to json` writes, with nothing but Python's own library."""

import bisect
import math
import operator
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Row = dict[str, Any]  # a number, days since 1970-01-01 or text for each input; None where it is missing

OPERATIONS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "negate": operator.neg,
    "abs": abs,
    **{name: getattr(math, name) for name in ("log", "log1p", "log2", "log10", "exp", "sqrt", "sin", "cos")},
}


def evaluate(x: Json, row: Row) -> Any:
    """Return an expression of the inputs, or None if one is missing."""
    if "op" not in x:
        return row[x["input"]] if "input" in x else x["constant"]
    args = [evaluate(arg, row) for arg in x["args"]]
    return None if None in args else OPERATIONS[x["op"]](*args)


def indicators(factor: Json, value: Any) -> list[float]:
    """Return a factor's columns. An unseen level raises KeyError."""
    levels = {name: level for level, name in enumerate(factor["levels"])} | factor.get("spellings", {})
    if value is None:
        value = "(missing)"
        if value not in levels:
            return list(factor["shares"])
    elif not isinstance(value, str):
        levels = {float(name): level for name, level in levels.items() if name != "(missing)"}
        value = value if value % 1 == 0 else float(f"{value:.15g}")
    return [float(level == levels[value]) for level in range(len(factor["levels"]))]


def basis(variable: Json, x: float) -> list[float]:
    """Return the columns of a variable that is no factor."""
    if variable["kind"] == "powers":
        return [x ** (j + 1) for j in range(variable["degree"])]
    if variable["kind"] == "spline":
        knots = variable["spline"]["knots"]
        piece = bisect.bisect_left(knots, x)
        t = (x - knots[max(piece - 1, 0)]) / (knots[-1] - knots[0])
        return [x] + [a + t * (b + t * (c + t * d)) for a, b, c, d in variable["spline"]["pieces"][piece] or []]
    p = variable["polynomials"]
    u, columns = (x - p["centre"]) / p["scale"], [0, 1 / p["norms"][0]]
    for j, alpha in enumerate(p["alpha"]):
        columns.append(((u - alpha) * columns[-1] - p["norms"][j] * columns[-2]) / p["norms"][j + 1])
    return columns[2:]


def kernel_column(kernel: Json, z: list[float], m: int) -> float:
    """Return a kernel model's column m at the scaled terms z."""
    point, kind, gamma = kernel["points"][m], kernel["kind"], kernel.get("gamma", 0)
    dot = sum(map(operator.mul, z, point))
    if "phases" in kernel:
        return math.sqrt(2 / len(kernel["phases"])) * math.cos(dot + kernel["phases"][m])
    if kind == "matern":  # other values of nu need a Bessel function
        s = math.sqrt(2 * kernel["nu"]) * math.dist(z, point) / kernel["length_scale"]
        return {0.5: 1, 1.5: 1 + s, 2.5: 1 + s + s * s / 3}[kernel["nu"]] * math.exp(-s)
    return {
        "linear": lambda: dot,
        "poly": lambda: (gamma * dot + kernel.get("coef0", 0)) ** kernel["degree"],
        "sigmoid": lambda: math.tanh(gamma * dot + kernel.get("coef0", 0)),
        "rbf": lambda: math.exp(-gamma * math.dist(z, point) ** 2),
        "laplacian": lambda: math.exp(-gamma * sum(map(abs, map(operator.sub, z, point)))),
    }[kind]()


def predict(model: Json, given: Row) -> list[Any]:
    """Return a value for each of model["outputs"]; all None if the row lacks an input that is not filled."""
    missing = {"text": model["missing_texts"], "number": model.get("missing_numbers", []), "date": []}
    row = {i["name"]: None if given[i["name"]] in missing[i["type"]] else given[i["name"]] for i in model["inputs"]}
    filled = {i["name"]: i.get("fill") if row[i["name"]] is None else row[i["name"]] for i in model["inputs"]}
    if None in filled.values() and not model["fills"]:
        return [None] * len(model["outputs"])

    variables = [
        indicators(v, evaluate(v["of"], row)) if v["kind"] == "factor" else basis(v, evaluate(v["of"], filled))
        for v in model.get("variables", [])
    ]
    columns = [
        math.prod(
            variables[x["variable"]][x["column"]] if "variable" in x else evaluate(x, filled) for x in t["product"]
        )
        for t in model["terms"]
    ]
    if kernel := model.get("kernel"):
        z = [(x - c) * f for x, c, f in zip(columns, kernel["centre"], kernel["factors"], strict=True)]
        columns = [kernel_column(kernel, z, m) for m in range(len(kernel["points"]))]
    offset = sum(evaluate(x, filled) for x in model.get("offsets", []))
    scores = [fit["intercept"] + offset + sum(map(operator.mul, columns, fit["coefficients"])) for fit in model["fits"]]
    if "classes" not in model:
        return [math.exp(score) for score in scores] if model["link"] == "log" else scores

    logits = scores = [0] * (len(model["classes"]) - len(scores)) + scores
    if calibration := model.get("calibration"):
        logits = [calibration["slope"] * s + b for s, b in zip(scores, calibration["intercepts"], strict=True)]
    odds = [math.exp(logit - max(logits)) for logit in logits]
    return [model["classes"][scores.index(max(scores))]] + [x / sum(odds) for x in odds]
