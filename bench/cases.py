"""The cases: what is timed, on which data, beside which peers."""

from dataclasses import dataclass
from typing import Literal

Size = Literal["small", "medium", "large"]


@dataclass(frozen=True)
class Data:
    kind: str  # one of datasets.KINDS
    rows: int
    columns: int
    extension: str = "npy"

    @property
    def folder(self) -> str:
        return f"{self.kind}-{self.rows}x{self.columns}"

    @property
    def file(self) -> str:
        return f"data.{self.extension}"

    @property
    def source(self) -> str:
        """How a command names the data and its target."""
        if self.extension in ("npy", "npz", "mtx"):
            return f"{self.file} --targets y.npy"
        return self.file if self.extension in ("svm", "bed") else f"{self.file} y"

    @property
    def size(self) -> Size:
        cells = self.rows * {"sparse": 20, "factor": 10}.get(self.kind, self.columns)
        return "small" if cells <= 10_000 else "medium" if cells < 20_000_000 else "large"


@dataclass(frozen=True)
class Case:
    name: str
    data: Data
    command: str  # DATA stands for data.source, and FILE for data.file
    peers: tuple[str, ...] = ()  # the likely fastest first: each is stopped once it cannot win
    setup: str = ""  # a command that is run first, untimed
    exact: bool = False  # the peers solve the very same problem, so the predictions must agree
    megabytes: int | None = None  # the most memory that it may take
    within: tuple[float, str] | None = None  # it may take this many times as long as another case

    @property
    def in_process(self) -> bool:
        """Whether it times calls of the Go library, not a command."""
        return self.command.startswith("library")


def fit(name: str, data: Data, flags: str, *peers: str, megabytes: int | None = None, within: tuple[float, str] | None = None) -> Case:
    return Case(name, data, f"ridge fit DATA {flags} -o model.ridge", peers, megabytes=megabytes, within=within)


def same(name: str, data: Data, flags: str, *peers: str) -> Case:
    return Case(name, data, f"ridge fit DATA {flags} -o model.ridge", peers, exact=True)


def table(extension: str, kind: str = "linear") -> Data:
    return Data(kind, 500_000, 20, extension)


SMALL, MEDIUM, TALL = Data("linear", 500, 10), Data("linear", 100_000, 100), Data("linear", 1_000_000, 100)
THIN, THICK, SQUARE = Data("linear", 50_000_000, 3), Data("linear", 20_000, 2000), Data("linear", 5000, 5000)
WIDE, FLAT, NARROW = Data("linear", 1000, 10_000), Data("linear", 100, 200_000), Data("linear", 5_000_000, 3)
SPARSE, SHOPS = Data("sparse", 200_000, 20_000, "npz"), Data("factor", 1_000_000, 50_000, "csv")
FEW, BINARY = Data("few", 50_000, 100), Data("binary", 50_000, 50)
CSV, SMALL_CSV = table("csv"), Data("linear", 500, 10, "csv")

FIXED = "--lambda 10 --no-standardize"
HUNDRED = "--lambda-scale glmnet --lambda log:0.001:100:100"  # as many values as cv.glmnet tries
RIDGE = ("intelex Ridge", "Ridge")
TUNED = ("RidgeCV", "BayesianRidge")
MODEL = "ridge fit DATA -o model.ridge"
RBF = "'y ~ . - 1' --gamma 0.05 --lambda 1 --kernel"
NYSTROM = "--kernel rbf --approx nystrom"
SPLINES = "'y ~ s(x1) + s(x2) + s(x3) + s(x4) + s(x5)'"

SHAPES = [
    fit("default/small", SMALL_CSV, "", "RidgeCV"),
    fit("default/medium", MEDIUM, "", *TUNED),
    fit("default/tall", TALL, "", "RidgeCV", megabytes=200, within=(1.25, "fixed/tall")),
    fit("default/narrow", NARROW, "", *TUNED),
    fit("default/thin", THIN, "", "BayesianRidge", megabytes=200, within=(12, "default/narrow")),
    fit("default/thick", THICK, "", "RidgeCV"),
    fit("default/square", SQUARE, "", "RidgeCV"),
    fit("default/wide", WIDE, "", "RidgeCV"),
    fit("default/flat", FLAT, "", "RidgeCV"),
    fit("default/targets", Data("targets", 10_000, 500), "", "RidgeCV per target"),
    fit("default/collinear", Data("collinear", 200_000, 50), "", *TUNED),
    fit("default/sparse", SPARSE, "", "grid search of Ridge"),
    fit("default/genotypes", Data("genotypes", 1500, 20_000, "bed"), "", "RidgeCV", "rrBLUP::mixed.solve"),
    same("fixed/medium", MEDIUM, FIXED, *RIDGE),
    same("fixed/tall", TALL, FIXED, *RIDGE),
    same("fixed/thin", THIN, FIXED, *RIDGE),
    same("fixed/thick", THICK, FIXED, *RIDGE),
    same("fixed/square", SQUARE, FIXED, "Ridge"),
    same("fixed/wide", WIDE, FIXED, "Ridge"),
    same("fixed/flat", FLAT, FIXED, "Ridge"),
    same("fixed/sparse", SPARSE, FIXED, "Ridge sparse_cg"),
    same("refined/collinear", Data("collinear", 200_000, 50), "--lambda 0", "LinearRegression"),
    same("refined/narrow", Data("collinear", 5_000_000, 3), "--lambda 0", "LinearRegression"),
    same("refined/singular", Data("singular", 200_000, 50), "--lambda 0", "LinearRegression"),
    same("refined/thick", Data("singular", 5000, 1000), "--lambda 0", "LinearRegression"),
]

SELECTORS = [
    *(fit(f"select/{rule}", MEDIUM, f"--select {rule}", "RidgeCV") for rule in ("loo", "gcv", "aic", "bic", "cp", "hkb", "lw")),
    fit("select/gcv-small", SMALL, "--select gcv", "MASS::lm.ridge"),
    fit("select/df", MEDIUM, "--df 95"),
    fit("select/bound", MEDIUM, "--bound 0.5"),
    fit("select/loo-narrow", NARROW, "--select loo", "RidgeCV"),
    fit("select/loo-wide", WIDE, "--select loo", "RidgeCV"),
    fit("select/cv", MEDIUM, "--select cv", "glmnet::cv.glmnet ridge"),
    fit("select/cv-narrow", NARROW, "--select cv", "glmnet::cv.glmnet ridge"),
    fit("select/cv-wide", WIDE, "--select cv", "glmnet::cv.glmnet ridge"),
    fit("select/cv-flat", FLAT, "--select cv", "glmnet::cv.glmnet ridge"),
    fit("select/time-ordered", MEDIUM, "--time-ordered"),
]

SOLVERS = [
    *(same(f"solver/{solver}", MEDIUM, f"{FIXED} --solver {solver}", *RIDGE) for solver in ("cholesky", "eigen", "cg", "cd", "gd")),
    same("solver/svd", MEDIUM, f"{FIXED} --solver svd", "Ridge svd"),
    fit("solver/lars", FEW, "--l1-ratio 1 --solver lars", "LassoLarsCV"),
]

PENALTIES = [
    fit("lasso/small", Data("few", 500, 10), "--l1-ratio 1", "glmnet::cv.glmnet lasso"),
    fit("lasso/medium", FEW, "--l1-ratio 1", "LassoCV", "glmnet::cv.glmnet lasso"),
    fit("lasso/wide", Data("few", 300, 5000), "--l1-ratio 1", "glmnet::cv.glmnet lasso"),
    fit("lasso/flat", Data("few", 100, 200_000), "--l1-ratio 1", "glmnet::cv.glmnet lasso"),
    fit("lasso/square", Data("few", 1000, 1000), "--l1-ratio 1", "glmnet::cv.glmnet lasso"),
    fit("penalty/elastic-net", FEW, "--l1-ratio 0.5", "ElasticNetCV"),
    fit("penalty/nonnegative", MEDIUM, f"{FIXED} --lower '*=0'", "nonnegative Ridge"),  # the peer stops at about four digits
    fit("penalty/factors", MEDIUM, "--penalty-factor 'x1*=0'"),
    fit("penalty/bands", MEDIUM, "--band 'first=x1*' --band 'second=x2*'"),
    fit("penalty/diff2", Data("spectra", 3000, 2000), "--penalty-matrix diff2", "mgcv::magic"),
    fit("penalty/diff2-wide", Data("spectra", 300, 2000), "--penalty-matrix diff2"),
    fit("penalty/splines", Data("curved", 100_000, 5), SPLINES, "mgcv::bam"),
    fit("estimator/subset", Data("few", 10_000, 30), "--estimator subset"),
    fit("estimator/james-stein", MEDIUM, "--estimator james-stein", "LinearRegression"),
    fit("estimator/early-stop", MEDIUM, "--estimator early-stop"),
]

FAMILIES = [
    fit("binomial/small", Data("binary", 500, 10), "--family binomial", "glmnet::cv.glmnet binomial"),
    fit("binomial/medium", BINARY, "--family binomial", "LogisticRegressionCV"),
    fit("binomial/path", Data("binary", 10_000, 50), f"--family binomial {HUNDRED}", "glmnet::cv.glmnet binomial"),
    fit("multinomial/path", Data("classes", 5000, 30), f"--family multinomial {HUNDRED}", "glmnet::cv.glmnet multinomial"),
    fit("binomial/wide", Data("binary", 300, 5000), "--family binomial", "LogisticRegressionCV", "glmnet::cv.glmnet binomial"),
    fit("binomial/lasso", Data("binary", 10_000, 50), "--family binomial --l1-ratio 1", "glmnet::cv.glmnet binomial lasso"),
    same("binomial/fixed", BINARY, f"--family binomial {FIXED}", "LogisticRegression newton", "LogisticRegression lbfgs"),
    same("binomial/narrow", Data("binary", 5_000_000, 3), f"--family binomial {FIXED}", "LogisticRegression lbfgs"),
    fit("multinomial/medium", Data("classes", 20_000, 30), "--family multinomial", "LogisticRegressionCV"),
    same("multinomial/fixed", Data("classes", 20_000, 30), f"--family multinomial {FIXED}", "LogisticRegression newton"),
    fit("poisson/medium", Data("counts", 20_000, 50), "--family poisson", "glmnet::cv.glmnet poisson"),
    fit("poisson/fixed", Data("counts", 200_000, 50), f"--family poisson {FIXED}", "PoissonRegressor", "glum Poisson"),
    fit("classifier/medium", BINARY, "--family classifier", "RidgeClassifierCV"),
]

KERNELS = [
    fit("kernel/small", Data("curved", 500, 10), "--kernel rbf", "GaussianProcessRegressor"),
    fit("kernel/default", Data("curved", 5000, 10), "--kernel rbf", "grid search of KernelRidge"),
    same("kernel/rbf", Data("curved", 5000, 10), f"{RBF} rbf", "KernelRidge"),
    same("kernel/laplacian", Data("curved", 5000, 10), f"{RBF} laplacian", "KernelRidge laplacian"),
    fit("kernel/matern", Data("curved", 1000, 10), "--kernel matern"),
    fit("kernel/fourier", Data("curved", 50_000, 10), f"{RBF} rbf --approx fourier", "RBFSampler, Ridge"),
    fit("kernel/nystrom", Data("curved", 200_000, 10), NYSTROM, "Nystroem, RidgeCV"),
    fit("kernel/nystrom-tall", Data("curved", 2_000_000, 10), NYSTROM, megabytes=400, within=(11, "kernel/nystrom")),
]

FORMATS = [
    *(same(f"format/{form}", table(form), FIXED, *RIDGE) for form in ("csv", "csv.gz", "csv.zst", "parquet", "onegroup.parquet", "arrow")),
    *(same(f"format/{form}", Data("sparse", 200_000, 20_000, form), FIXED, "Ridge sparse_cg") for form in ("svm", "mtx")),
    same("format/xlsx", Data("linear", 20_000, 20, "xlsx"), FIXED, "Ridge"),
    same("table/narrow", Data("linear", 5_000_000, 3, "csv"), FIXED, *RIDGE),
    same("table/wide", Data("linear", 500, 20_000, "csv"), FIXED, "Ridge"),
    same("table/quoted", table("csv", "quoted"), FIXED, *RIDGE),
    same("table/identifier", table("csv", "labelled"), FIXED, *RIDGE),
    same("table/missing", table("csv", "gaps"), f"{FIXED} --missing fill", "imputer, Ridge"),
    same("table/weights", table("csv", "weighted"), f"{FIXED} --weights w", "Ridge"),
    same("table/factor", SHOPS, FIXED, "Ridge sparse_cg"),
    fit("table/factor-tuned", SHOPS, "", "grid search of Ridge"),
    same("table/factor-500", Data("factor", 500_000, 500, "csv"), FIXED, "Ridge sparse_cg"),
]

COMMANDS = [
    Case("path/ridge", MEDIUM, "ridge path DATA", ("glmnet::glmnet ridge",)),
    Case("path/lasso", FEW, "ridge path DATA --l1-ratio 1", ("glmnet::glmnet lasso",)),
    Case("path/wide", WIDE, "ridge path DATA", ("glmnet::glmnet ridge",)),
    Case("diagnose/small", SMALL, "ridge diagnose DATA", ("stats::lm",)),
    Case("diagnose/medium", MEDIUM, "ridge diagnose DATA", ("stats::lm",)),
    Case("compare/small", SMALL, "ridge compare DATA"),
    Case("compare/medium", Data("few", 10_000, 30), "ridge compare DATA"),
    Case("predict/small", SMALL_CSV, "ridge predict model.ridge FILE", ("polars predict",), MODEL),
    Case("predict/csv", CSV, "ridge predict model.ridge FILE -o predictions.csv", ("polars predict",), MODEL),
    Case("predict/parquet", table("parquet"), "ridge predict model.ridge FILE -o predictions.parquet", ("polars predict",), MODEL),
    Case("predict/interval", CSV, "ridge predict model.ridge FILE --interval prediction -o predictions.csv", (), MODEL),
    Case("score/csv", CSV, "ridge score model.ridge FILE", ("polars score",), MODEL),
    Case("show/flat", FLAT, "ridge show model.ridge", (), MODEL),
    Case("report/medium", MEDIUM, "ridge fit DATA --report report.html"),
    *(Case(f"plot/{kind}", MEDIUM, f"ridge plot {kind} DATA -o plot.svg") for kind in ("trace", "curve", "residuals")),
    *(Case(f"export/{form}", WIDE, f"ridge export model.ridge --to {form} -o exported", (), MODEL) for form in ("json", "onnx")),
    Case("export/sql", MEDIUM, "ridge export model.ridge --to sql --table rows -o exported", (), MODEL),
    Case("accumulate/csv", CSV, "ridge accumulate DATA -o part.moments"),
    Case("merge/thick", THICK, "ridge merge part.moments -o all.moments", (), "ridge accumulate DATA -o part.moments"),
]

LIBRARY = [
    Case("library/fit-small", SMALL, "library fit", ("RidgeCV",)),
    Case("library/fit", MEDIUM, "library fit", TUNED),
    Case("library/fit-columns", MEDIUM, "library fit-columns", TUNED),
    Case("library/predict", MEDIUM, "library predict", ("Ridge.predict",)),
    Case("library/row", MEDIUM, "library row", ("numpy, a row at a time",)),
    Case("library/predict-each-row", SMALL, "library predict-each-row", ("Ridge.predict, a row at a time",)),
]

CASES = [*SHAPES, *SELECTORS, *SOLVERS, *PENALTIES, *FAMILIES, *KERNELS, *FORMATS, *COMMANDS, *LIBRARY]
