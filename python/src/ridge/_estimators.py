"""The scikit-learn estimators."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ridge import _tables
from ridge._model import Fitted, predictions
from ridge._options import Options, flags
from ridge._process import RidgeError, UsageError, Workspace


class _Estimator(Options, Fitted, BaseEstimator):  # type: ignore[misc]  # scikit-learn has no types
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.missing != "error"
        return tags

    def _fitted_model(self) -> bytes:
        check_is_fitted(self, "_model")
        return self._model

    def _check_terms(self, X: Any, fitting: bool) -> Any:
        """Return X as an array, a sparse matrix, or an Arrow table if the model has names."""
        named = _tables.is_frame(X) if fitting else hasattr(self, "feature_names_in_")
        if named and _tables.is_frame(X):
            if fitting or self.formula is None:  # a formula finds its columns by name
                validate_data(self, X, reset=fitting, skip_check_array=True)
            return _tables.as_table(X)
        X = validate_data(
            self,
            X,
            reset=fitting,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=self._finite(),
            ensure_min_samples=2 if fitting and self.lam is None else 1,
        )
        if not named:
            return X
        return pa.table(list((X.toarray() if scipy.sparse.issparse(X) else X).T), names=list(self.feature_names_in_))

    def _finite(self) -> bool | str:
        return self.missing == "error" or "allow-nan"

    def _train(self, X: Any, y: NDArray[Any] | None, sample_weight: ArrayLike | None, keep_axis: bool | None) -> None:
        """Fit terms that have been checked."""
        if y is None and self.formula is None:
            raise UsageError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        weights = self._check_weights(sample_weight, X.shape[0])
        check_consistent_length(np.empty((X.shape[0], 0)), y, weights)
        parameters = self._fit_parameters()
        with Workspace() as space:
            data = _tables.write_training(space, X, y, weights, self.formula)
            formula = data.formula if "~" in data.formula else data.formula + " ~ ."
            formula += "" if self.fit_intercept else " - 1"
            self._fit(space, data.file, formula, flags(parameters | data.parameters), keep_axis)

    def _fit_parameters(self) -> dict[str, Any]:
        """Return the parameters that are flags of `ridge fit`."""
        apart = ("formula", "fit_intercept", "unseen", "probability")
        return {name: value for name, value in self.get_params(deep=False).items() if name not in apart}

    def _check_weights(self, sample_weight: ArrayLike | None, rows: int) -> NDArray[np.float64] | None:
        if sample_weight is None:
            return None
        if self.weights is not None:
            raise UsageError("give either sample_weight or the column of weights, not both")
        weights = np.asarray(sample_weight, dtype=np.float64)
        if weights.ndim > 1:
            raise UsageError("sample_weight must have one value for each row")
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise RidgeError("every sample_weight must be finite and not negative")
        if not weights.any():
            raise RidgeError("every sample_weight is zero, so there are no rows to fit")
        return np.full(rows, weights) if weights.ndim == 0 else weights

    def _predict(self, X: Any, **parameters: Any) -> list[pa.ChunkedArray]:
        model, X = self._fitted_model(), self._check_terms(X, fitting=False)
        with Workspace() as space:
            parameters |= {"unseen": self.unseen, "threads": self.threads}
            columns: list[pa.ChunkedArray] = predictions(
                space, model, _tables.write(space, X), flags(parameters)
            ).columns
        if self.missing == "error" and columns[0].null_count:
            raise RidgeError('X has missing values; fit with missing="fill" or missing="drop"')
        return columns


def _matrix(columns: list[pa.ChunkedArray]) -> NDArray[np.float64]:
    return np.column_stack([column.to_numpy() for column in columns])


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Ridge(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Ridge regression, or another penalised regression, that chooses λ unless `lam` gives one.

    The parameters are the flags of `ridge fit`. The penalty is on standardised terms;
    with `standardize=False`, `lam` is the `alpha` of scikit-learn's `Ridge`.
    After `fit` it has `coef_`, `intercept_` and `lambda_`.
    """

    family: Literal["gaussian", "poisson"] = "gaussian"
    method: Literal["subset", "james-stein", "early-stop"] | None = None  # --estimator
    size: int | None = None
    n_steps: int | None = None  # --steps

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit an array, a sparse matrix or a frame. Without y, the formula names the targets among X's columns."""
        X, targets = self._check_terms(X, fitting=True), None
        if y is not None:
            targets = check_array(
                y, ensure_2d=False, dtype=np.float64, ensure_all_finite=self._finite(), input_name="y"
            )
        self._train(X, targets, sample_weight, keep_axis=targets is not None and targets.ndim == 2)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return the prediction for each row, or a row of them where there are several targets."""
        return self._by_target(_matrix(self._predict(X)))

    def predict_interval(
        self, X: Any, kind: Literal["prediction", "confidence"] = "prediction", level: float = 0.95
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the lower and the upper ends of an interval for a new value, or for the mean."""
        columns = _matrix(self._predict(X, interval=kind, level=level))
        return self._by_target(columns[:, 1::3]), self._by_target(columns[:, 2::3])

    def _by_target(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return values if np.ndim(self.intercept_) else values[:, 0]


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class RidgeClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """The ridge classifier, or by `family` penalised logistic regression.

    The parameters are the flags of `ridge fit`. After `fit` it has `classes_`, `coef_`, `intercept_` and `lambda_`.
    """

    family: Literal["classifier", "binomial", "multinomial"] = "classifier"
    class_weight: Literal["balanced"] | Mapping[Any, float] | None = None
    probability: bool = False  # offer the classifier's calibrated probabilities; the other families always do

    def _fit_parameters(self) -> dict[str, Any]:
        # A weight for each class is in the rows' weights by now.
        return super()._fit_parameters() | ({"class_weight": None} if isinstance(self.class_weight, Mapping) else {})

    def fit(self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit an array, a sparse matrix or a frame. Without y, the formula names the target among X's columns."""
        X, labels, codes = self._check_terms(X, fitting=True), None, None
        if y is not None:
            y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
            check_classification_targets(y)
            # Positions stand in for labels, so that any label comes back as it was.
            labels, codes = np.unique(y, return_inverse=True)
        if isinstance(self.class_weight, Mapping):
            if y is None:
                raise UsageError("a weight for each class needs y")
            own = self._check_weights(sample_weight, X.shape[0])
            sample_weight = compute_sample_weight(dict(self.class_weight), y) * (1 if own is None else own)
        self._train(X, codes, sample_weight, keep_axis=True)
        self.lambda_ = float(np.ravel(self.lambda_)[0])  # the classes share it
        classes = pa.array(self._manifest["encoding"]["classes"])
        if labels is not None:
            self.classes_ = labels[classes.cast(pa.int64()).to_numpy()]
        else:
            self.classes_ = _in_type_of(classes, X, self._manifest["fits"][0]["target"].strip("`"))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each row."""
        chosen = self._predict(X)[0]
        if chosen.null_count:
            raise RidgeError('a row with a missing value has no class; fit with missing="fill"')
        positions = pc.index_in(chosen.cast(pa.string()), pa.array(self._manifest["encoding"]["classes"]))
        labels: NDArray[Any] = self.classes_[positions.to_numpy()]
        return labels

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return each row's score for each of `classes_`, or with two classes for the second."""
        scores = _matrix(self._predict(X, linear=True)[1 + len(self.classes_) :])
        return scores[:, 0] if scores.shape[1] == 1 else scores

    @available_if(lambda self: self.probability or self.family != "classifier")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each row's probability of each of `classes_`.

        The classifier's are calibrated apart from its scores, so near a tie the likeliest class may not be `predict`'s.
        """
        return _matrix(self._predict(X)[1:])


def _in_type_of(classes: pa.Array, X: Any, target: str) -> NDArray[Any]:
    """Return the names of classes as values of the column that they came from, if it holds numbers."""
    if isinstance(X, pa.Table) and target in X.column_names:
        kind = X.schema.field(target).type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
            classes = classes.cast(kind)
    values: NDArray[Any] = classes.to_numpy(zero_copy_only=False)
    return values
