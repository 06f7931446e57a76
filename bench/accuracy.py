"""Print the correct digits of ridge and scikit-learn on hard problems. Usage: accuracy.py BINARY"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

Array = NDArray[np.float64]


@dataclass
class Problem:
    name: str
    x: Array
    y: Array
    penalty: float
    weights: Array | None = None


def collinear(random: np.random.Generator, rows: int, terms: int, condition: float) -> Array:
    rank = min(rows, terms)
    left = np.linalg.qr(random.standard_normal((rows, rank)))[0]
    right = np.linalg.qr(random.standard_normal((terms, rank)))[0]
    return np.asarray(left * np.geomspace(1, 1 / condition, rank) @ right.T)


def problems() -> Iterator[Problem]:
    random = np.random.default_rng(1)
    plain, y = random.standard_normal((100, 6)), random.standard_normal(100)
    yield Problem("Ordinary data", plain, y, 1)
    for power in (4, 6, 8, 12):
        yield Problem(f"Condition number 1e{power}", collinear(random, 100, 8, 10.0**power), y, 100.0**-power)
    yield Problem("20 rows, 40 terms, condition number 1e7", collinear(random, 20, 40, 1e7), y[:20], 1e-14)
    yield Problem("Powers of x up to 10", np.vander(np.linspace(-9, -3, 100), 11, True)[:, 1:], y, 0)
    yield Problem("Scales from 1e-9 to 1e9", plain * np.geomspace(1e-9, 1e9, 6), y, 1e-17)
    yield Problem("A repeated column", plain[:, [0, 1, 2, 3, 0]], y, 1e-10)
    stamps = 1.7e9 + 60 * plain[:, :1] + 1e-3 * plain[:, 1:3]
    yield Problem("Two timestamps, milliseconds apart", np.hstack([stamps, plain[:, 3:]]), y, 1e-5)
    yield Problem("Weights from 1e-6 to 1e6", plain, y, 1e-4, np.where(np.arange(100) < 3, 1e6, 1e-6))


def exact(problem: Problem) -> Array:
    """Solve the normal equations in rational arithmetic."""
    rows = [[Fraction(1), *map(Fraction, x), Fraction(y)] for x, y in zip(problem.x, problem.y, strict=True)]
    weights = [Fraction(w) for w in weights_of(problem)]
    size = problem.x.shape[1] + 1
    system = [
        [sum((w * row[a] * row[b] for w, row in zip(weights, rows, strict=True)), Fraction()) for b in range(size + 1)]
        for a in range(size)
    ]
    for a in range(1, size):
        system[a][a] += Fraction(problem.penalty)
    for a in range(size):
        for b in range(size):
            if b != a:
                ratio = system[b][a] / system[a][a]
                system[b] = [value - ratio * pivot for value, pivot in zip(system[b], system[a], strict=True)]
    return np.array([float(row[-1] / row[a]) for a, row in enumerate(system)])


def weights_of(problem: Problem) -> Array:
    return np.ones(len(problem.y)) if problem.weights is None else problem.weights


def ours(binary: str, problem: Problem) -> tuple[Array, str]:
    names = ["y", "w", *(f"x{j}" for j in range(problem.x.shape[1]))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table = np.column_stack([problem.y, weights_of(problem), problem.x])
        np.savetxt(path, table, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
        options = ["--weights", "w", "--no-standardize", "--lambda", repr(problem.penalty), "--json"]
        summary = json.loads(subprocess.check_output([binary, "fit", str(path), "y", *options]))
    return np.array([term["estimate"] for term in summary["fits"][0]["coefficients"]]), summary["solver"]


def theirs(problem: Problem, solver: str) -> Array:
    fit = Ridge(problem.penalty, solver=solver).fit(problem.x, problem.y, problem.weights)
    return np.append(fit.intercept_, fit.coef_)


def digits(got: Array, want: Array) -> str:
    worst = np.abs(got / want - 1).max()
    return f"{np.clip(-np.log10(max(worst, 1e-15)), 0, 15) + 0:.1f}"


def main(binary: str) -> None:
    warnings.simplefilter("ignore")
    print('| Problem | λ | `ridge` | Its solver | `Ridge()` | `Ridge(solver="svd")` |\n|---|--:|--:|---|--:|--:|')
    for problem in problems():
        want, (got, solver) = exact(problem), ours(binary, problem)
        peers = " | ".join(digits(theirs(problem, name), want) for name in ("auto", "svd"))
        print(f"| {problem.name} | {problem.penalty:g} | {digits(got, want)} | {solver} | {peers} |")


if __name__ == "__main__":
    main(sys.argv[1])
