"""The estimators, against scikit-learn's own checks and its own fits."""

import os
import pickle
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.datasets import load_diabetes, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from ridge import Ridge, RidgeClassifier, RidgeError, RidgeWarning, UsageError
from ridge._options import flags
from ridge._process import find_binary

pytestmark = pytest.mark.filterwarnings("ignore::ridge.RidgeWarning")

X, y = load_diabetes(return_X_y=True, scaled=False)


@parametrize_with_checks([Ridge(), RidgeClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture(autouse=True)
def no_file_is_left(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert [name for name in os.listdir(folder) if name.startswith("ridge")] == []


@pytest.fixture
def homes():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"area": random.uniform(30, 200, 90), "zone": random.choice(["east", "north", "west"], 90)})
    frame["price"] = 40 * np.log(frame.area) + 9 * (frame.zone == "west") + random.normal(size=90)
    return frame.set_axis(random.permutation(90))


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        scipy.sparse.csc_array,
        scipy.sparse.coo_matrix,
        pd.DataFrame,
        lambda x: pd.DataFrame(x, columns=["y", "weight", "-a", "b c", "`", "f", "g", "h", "i", "j"]),
        lambda x: pd.DataFrame(x, columns=["Y", "y_", "a\nb", "c\\", "é", ".", "(Intercept)", "1", "a:b", "y_pred"]),
        pl.DataFrame,
    ],
)
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_every_kind_of_data_gives_scikit_learns_fit(form, fit_intercept):
    weights = np.arange(len(y)) % 4
    want = linear_model.Ridge(alpha=30, fit_intercept=fit_intercept, solver="svd").fit(X, y, weights)
    got = Ridge(lam=30, standardize=False, fit_intercept=fit_intercept).fit(form(X), y, weights)
    assert_allclose(got.coef_, want.coef_, rtol=1e-8)
    assert_allclose(got.intercept_, want.intercept_, rtol=1e-8)
    assert_allclose(got.predict(form(X)), want.predict(X), rtol=1e-8)


def test_leave_one_out_chooses_as_ridgecv_for_each_target():
    targets, grid = np.column_stack([y, np.sin(y)]), np.logspace(-1, 6, 8)
    want = linear_model.RidgeCV(alphas=grid, alpha_per_target=True).fit(X, targets)
    got = Ridge(lam=grid, select="loo", standardize=False).fit(X, targets)
    assert_array_equal(got.lambda_, want.alpha_)
    assert_allclose(got.predict(X), want.predict(X), rtol=1e-7, atol=1e-9)


def test_lasso_bounds_and_kernels():
    lasso = linear_model.Lasso(alpha=2, tol=1e-13, max_iter=10**6, positive=True).fit(X, y)
    got = Ridge(lam=2 * len(y), l1_ratio=1, lower={"*": 0}, standardize=False).fit(X, y)
    assert_allclose(got.coef_, lasso.coef_, atol=1e-7)
    kernel = Ridge(kernel="rbf", gamma=1e-4, lam=1, standardize=False, fit_intercept=False).fit(X, y)
    assert_allclose(kernel.predict(X), KernelRidge(kernel="rbf", gamma=1e-4).fit(X, y).predict(X), rtol=1e-7)
    assert not hasattr(kernel, "coef_")


def test_pipelines_and_searches():
    ours = make_pipeline(StandardScaler(), Ridge(lam=5))
    theirs = make_pipeline(StandardScaler(), linear_model.Ridge(alpha=5))
    assert_allclose(cross_val_score(ours, X, y), cross_val_score(theirs, X, y))
    assert GridSearchCV(Ridge(), {"lam": [1, 1e6]}, cv=3).fit(X, y).best_params_ == {"lam": 1}
    classifier = make_pipeline(StandardScaler(), RidgeClassifier(probability=True))
    assert cross_val_score(classifier, *load_iris(return_X_y=True), scoring="roc_auc_ovr").mean() > 0.9


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, lambda f: pa.table(f.reset_index(drop=True))])
def test_a_formula_on_a_frame(homes, form):
    design = np.column_stack([np.log(homes.area), homes.zone == "north", homes.zone == "west"])
    want = linear_model.LinearRegression().fit(design, homes.price)
    model = Ridge(formula="price ~ log(area) + zone", lam=0).fit(form(homes))
    assert model.terms() == ["log(area)", "zonenorth", "zonewest"]
    assert_allclose(model.coef_, want.coef_)
    assert_allclose(model.predict(form(homes[["zone", "area"]])), want.predict(design))
    for formula in ("price ~ log(area) + zone", "~ log(area) + zone"):
        assert_allclose(Ridge(formula=formula, lam=0).fit(form(homes), homes.price).coef_, want.coef_)


def test_a_target_that_is_given_twice_is_no_term(homes):
    for formula in ("price ~ .", "Price ~ ."):
        assert Ridge(formula=formula).fit(homes, homes.price).terms() == ["area", "zonenorth", "zonewest"]
    with pytest.raises(UsageError, match="left side"):
        Ridge(formula="x3 ~ .").fit(X, X[:, 2])
    with pytest.raises(UsageError, match="left side"):
        Ridge(formula="log(price) ~ .").fit(homes, homes.price)


def test_classifier_is_scikit_learns_and_keeps_its_labels():
    flowers, codes = load_iris(return_X_y=True)
    labels = np.array(["a", "A", "=1+1"])[codes]
    want = linear_model.RidgeClassifier(alpha=3).fit(flowers, labels)
    got = RidgeClassifier(lam=3, standardize=False).fit(flowers, labels)
    assert_array_equal(got.classes_, want.classes_)
    assert_allclose(got.coef_, want.coef_, rtol=1e-8)
    assert_array_equal(got.predict(flowers), want.predict(flowers))
    assert_allclose(got.decision_function(flowers), want.decision_function(flowers), atol=1e-10)
    logistic = linear_model.LogisticRegression(C=0.5, tol=1e-12, solver="newton-cholesky").fit(flowers, labels)
    got = RidgeClassifier(family="multinomial", lam=2, standardize=False).fit(flowers, labels)
    assert_allclose(got.predict_proba(flowers), logistic.predict_proba(flowers), atol=1e-6)


@pytest.mark.parametrize("classes", [["cheap", "dear"], [False, True], [9, 10]])
def test_classes_from_a_formula_keep_their_type(homes, classes):
    homes["kind"] = np.array(classes)[(homes.price > homes.price.median()).astype(int)]
    model = RidgeClassifier(formula="kind ~ log(area) + zone").fit(homes)
    assert model.classes_.tolist() == classes
    assert model.score(homes, homes.kind) > 0.9


def test_results_survive_pickling(tmp_path):
    model = pickle.loads(pickle.dumps(Ridge().fit(X, y)))
    assert model.results()["fits"][0]["lambda"] == model.lambda_
    assert "x10" in model.summary()
    lower, upper = model.predict_interval(X, level=0.9)
    assert_allclose((lower + upper) / 2, X @ model.coef_ + model.intercept_)
    assert np.mean((lower < y) & (y < upper)) == pytest.approx(0.9, abs=0.03)
    model.save(tmp_path / "m.ridge")
    assert_array_equal(np.load(tmp_path / "m.ridge")["estimates"][0, 1:], model.coef_)


def test_errors_and_warnings(homes):
    with pytest.raises(NotFittedError):
        Ridge().summary()
    with pytest.raises(UsageError, match="--lambda"):
        Ridge(lam=-1).fit(X, y)
    with pytest.raises(RidgeError, match="sample_weight"):
        Ridge().fit(X, y, -y)
    with pytest.raises(RidgeError, match='no column "aera"'):
        Ridge(formula="price ~ aera").fit(homes)
    with pytest.raises(RidgeError, match="south"):
        Ridge(formula="price").fit(homes).predict(homes.assign(zone="south"))
    assert np.isfinite(Ridge(formula="price", unseen="mean").fit(homes).predict(homes.assign(zone="south"))).all()
    gappy = homes.assign(area=homes.area.mask(homes.index == 3))
    with pytest.raises(RidgeError, match="missing"):
        Ridge(formula="price").fit(gappy)
    with pytest.raises(RidgeError, match="missing"):
        Ridge(formula="price").fit(homes).predict(gappy)
    with pytest.warns(RidgeWarning, match="1 of the 90 rows dropped") as caught:
        model = Ridge(formula="price", missing="drop").fit(gappy)
    assert caught[0].filename == __file__
    assert_array_equal(np.isnan(model.predict(gappy)), gappy.area.isna())


def test_text_that_looks_like_a_flag_or_a_command_stays_text(homes):
    frame = homes.rename(columns={"area": "$(exit 1); a"}).assign(**{"--json": 2.0})
    model = Ridge(formula="price", weights="--json", lam=1).fit(frame)
    assert model.terms() == ["`$(exit 1); a`", "zonenorth", "zonewest"]
    with pytest.raises(RidgeError, match='no column "help"'):
        Ridge(formula="--help ~ .").fit(homes)


def test_every_flag_of_a_fit_is_a_parameter():
    printed = subprocess.check_output([find_binary(), "fit", "--help"], text=True)
    offered = set(re.findall(r"^  --([\w-]+)", printed[printed.index("Rows and terms:") :], re.MULTILINE))
    names = {*Ridge()._fit_parameters(), *RidgeClassifier()._fit_parameters()}
    words = flags(dict.fromkeys(names, True)) + flags(dict.fromkeys(names, False))
    assert {word.removeprefix("--") for word in words} == offered


def test_the_wheels_command_comes_before_the_one_on_path(tmp_path, monkeypatch):
    monkeypatch.setattr("ridge._process.__file__", str(tmp_path / "package/_process.py"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="go install"):
        Ridge().fit(X, y)
    (tmp_path / "package/bin").mkdir(parents=True)
    for command in (tmp_path / "ridge", tmp_path / "package/bin/ridge"):
        command.touch(mode=0o755)
        assert find_binary() == str(command)


def test_the_example_in_the_manual(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    example, names = re.search(r"```python\n(.*?)```", Path("docs/python.md").read_text("utf-8"), re.DOTALL), {}
    exec(example[1], names)
    assert names["model"].lambda_ == pytest.approx(14.89, abs=0.01)
