"""Runs a Python peer: `peers.py PEER FILE RUNS`, in the data's directory.

It prints `ready` once the imports are done, then the seconds of each run, and leaves its predictions for the rows that
were held back in answer.txt. Libraries are imported on demand, so that a peer's memory and start-up are its own.
"""

import importlib
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

Estimator = Any  # scikit-learn has no types
Matrix = Any  # dense or sparse
Answer = Callable[[], Matrix]
LAMBDAS = np.geomspace(0.01, 1e6, 25)


def new(name: str, *arguments: object, **options: object) -> Estimator:
    """Calls a class or a function by its full name; scikit-learn's linear models need only their own."""
    module, _, attribute = name.rpartition(".")
    return getattr(importlib.import_module(module or "sklearn.linear_model"), attribute)(*arguments, **options)


def chain(*steps: Estimator) -> Estimator:
    return new("sklearn.pipeline.make_pipeline", *steps)


def scaled(*steps: Estimator, centre: bool = True) -> Estimator:
    return chain(new("sklearn.preprocessing.StandardScaler", with_mean=centre), *steps)


def searched(estimator: Estimator, **grid: object) -> Estimator:
    return new("sklearn.model_selection.GridSearchCV", estimator, grid, cv=5)


def approximated(features: str, last: Estimator) -> Estimator:
    return scaled(new(f"sklearn.kernel_approximation.{features}", gamma=0.05, n_components=1000, random_state=0), last)


def gaussian_process() -> Estimator:
    constant, rbf, white = (new(f"sklearn.gaussian_process.kernels.{part}") for part in ("ConstantKernel", "RBF", "WhiteKernel"))
    return scaled(new("sklearn.gaussian_process.GaussianProcessRegressor", constant * rbf + white, normalize_y=True))


ESTIMATORS: dict[str, Callable[[], Estimator]] = {
    "Ridge": lambda: new("Ridge", 10),
    "Ridge svd": lambda: new("Ridge", 10, solver="svd"),
    "Ridge sparse_cg": lambda: new("Ridge", 10, solver="sparse_cg", tol=1e-8),
    "intelex Ridge": lambda: new("sklearnex.linear_model.Ridge", 10),
    "imputer, Ridge": lambda: chain(new("sklearn.impute.SimpleImputer"), new("Ridge", 10)),
    "LinearRegression": lambda: new("LinearRegression", tol=1e-15),
    "nonnegative Ridge": lambda: new("Ridge", 10, positive=True, tol=1e-8),
    "BayesianRidge": lambda: scaled(new("BayesianRidge")),
    "RidgeCV": lambda: scaled(new("RidgeCV", LAMBDAS)),
    "RidgeCV per target": lambda: scaled(new("RidgeCV", LAMBDAS, alpha_per_target=True)),
    "grid search of Ridge": lambda: scaled(searched(new("Ridge", solver="sparse_cg"), alpha=LAMBDAS[::3]), centre=False),
    "RidgeClassifierCV": lambda: scaled(new("RidgeClassifierCV", LAMBDAS)),
    "LassoCV": lambda: scaled(new("LassoCV", cv=10, n_jobs=-1)),
    "LassoLarsCV": lambda: scaled(new("LassoLarsCV", cv=10)),
    "ElasticNetCV": lambda: scaled(new("ElasticNetCV", l1_ratio=0.5, cv=10, n_jobs=-1)),
    "LogisticRegression lbfgs": lambda: new("LogisticRegression", C=0.1, tol=1e-7, max_iter=1000),
    "LogisticRegression newton": lambda: new("LogisticRegression", C=0.1, tol=1e-7, solver="newton-cholesky"),
    "LogisticRegressionCV": lambda: scaled(new("LogisticRegressionCV", cv=10, scoring="neg_log_loss")),
    "glum Poisson": lambda: new("glum.GeneralizedLinearRegressor", family="poisson", alpha=1e-6, l1_ratio=0),
    "PoissonRegressor": lambda: new("PoissonRegressor", alpha=1e-6, solver="newton-cholesky"),
    "KernelRidge": lambda: scaled(new("sklearn.kernel_ridge.KernelRidge", alpha=1, kernel="rbf", gamma=0.05)),
    "KernelRidge laplacian": lambda: scaled(new("sklearn.kernel_ridge.KernelRidge", alpha=1, kernel="laplacian", gamma=0.05)),
    "grid search of KernelRidge": lambda: scaled(
        searched(new("sklearn.kernel_ridge.KernelRidge", kernel="rbf"), alpha=[0.01, 0.1, 1], gamma=[0.01, 0.03, 0.1])
    ),
    "GaussianProcessRegressor": gaussian_process,
    "Nystroem, RidgeCV": lambda: approximated("Nystroem", new("RidgeCV", LAMBDAS / 100)),
    "RBFSampler, Ridge": lambda: approximated("RBFSampler", new("Ridge", 1)),
}


@dataclass
class Sample:
    terms: Matrix
    target: Matrix
    weights: Matrix = None


class Reader:
    """Reads files as a user of scikit-learn would. The first file settles a factor's levels."""

    def __init__(self) -> None:
        self.levels: Matrix = None

    def read(self, file: str) -> Sample:
        match file.rpartition(".")[2]:
            case "npy" | "bed":
                return Sample(np.load(file[:-3] + "npy"), np.load("y.npy"))
            case "npz":
                return Sample(new("scipy.sparse.load_npz", file), np.load("y.npy"))
            case "mtx":
                return Sample(new("scipy.io.mmread", file).tocsr(), np.load("y.npy"))
            case "svm":
                return Sample(*new("sklearn.datasets.load_svmlight_file", file, zero_based=False))
            case extension:
                reader = {"parquet": "parquet", "arrow": "ipc", "xlsx": "excel"}.get(extension, "csv")
                return self.encode(new(f"polars.read_{reader}", file))

    def encode(self, table: Matrix) -> Sample:
        terms = table.drop("y", "w", "g", "id", strict=False).to_numpy()
        if "g" in table.columns:
            if self.levels is None:
                self.levels = new("polars.Enum", table["g"].unique().sort())
            codes, count = table["g"].cast(self.levels).to_physical().to_numpy(), len(self.levels.categories)
            indicators = new("scipy.sparse.identity", count, format="csr")[codes][:, 1:]
            terms = new("scipy.sparse.hstack", [terms, indicators], "csr") if count > 100 else np.hstack([terms, indicators.toarray()])
        return Sample(terms, table["y"].to_numpy(), table["w"].to_numpy() if "w" in table.columns else None)


def fitting(peer: str, file: str) -> tuple[Callable[[], object], Answer]:
    estimator, reader = ESTIMATORS[peer](), Reader()
    held = reader.read(file) if file.endswith(("npy", "npz", "bed")) else None
    unseen = "new." + file.partition(".")[2]
    Reader().read(unseen)  # imports what reading needs

    def fit() -> None:
        sample = held or reader.read(file)
        estimator.fit(sample.terms, sample.target, **({} if sample.weights is None else {"sample_weight": sample.weights}))

    def answer() -> Matrix:
        terms = reader.read(unseen).terms
        if hasattr(estimator, "n_features_in_") and terms.shape[1] < estimator.n_features_in_:
            terms.resize(terms.shape[0], estimator.n_features_in_)  # svmlight does not record its width
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(terms)
        return estimator.predict(terms)

    return fit, answer


def applying(peer: str, file: str) -> Callable[[], object]:
    """Returns a job that uses a model that is already fitted."""
    sample = Reader().read(file)
    model = new("Ridge", 10).fit(sample.terms[:1000], sample.target[:1000])
    if peer == "Ridge.predict":
        return partial(model.predict, sample.terms)
    if peer == "numpy, a row at a time":
        slopes, intercept = model.coef_, model.intercept_
        return lambda: [row @ slopes + intercept for row in sample.terms]
    if peer == "Ridge.predict, a row at a time":
        return lambda: [model.predict(row) for row in sample.terms[:, None]]
    fitted = new("polars.sum_horizontal", [new("polars.col", f"x{j + 1}") * b for j, b in enumerate(model.coef_)]) + model.intercept_
    table = new("polars.scan_" + file.rpartition(".")[2], file)
    if peer == "polars score":
        error = fitted - new("polars.col", "y")
        return partial(table.select(rmse=(error**2).mean().sqrt(), mae=error.abs().mean()).collect, engine="streaming")
    return partial(getattr(table.select(y_pred=fitted), "sink_" + file.rpartition(".")[2]), "predictions.peer")


def main(peer: str, file: str, runs: int) -> None:
    warnings.simplefilter("ignore")
    job, answer = fitting(peer, file) if peer in ESTIMATORS else (applying(peer, file), None)
    print("ready", flush=True)
    began = time.perf_counter()
    for _ in range(runs):
        start = time.perf_counter()
        job()
        print(time.perf_counter() - start, flush=True)
        if time.perf_counter() - began > 0.7:
            break
    if answer:
        predictions = answer()
        np.savetxt("answer.txt", predictions.reshape(len(predictions), -1)[:, -1])


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
