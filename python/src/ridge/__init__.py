"""Ridge regression and its family, as scikit-learn estimators that run the ridge command."""

from ridge._estimators import Ridge, RidgeClassifier
from ridge._process import RidgeError, RidgeWarning, UsageError

__all__ = ["Ridge", "RidgeClassifier", "RidgeError", "RidgeWarning", "UsageError"]
