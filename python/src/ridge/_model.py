"""A fitted model: the bytes of a .ridge file, and what can be asked of them."""

import io
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ridge._process import Workspace


class Fitted:
    """What every fitted model has. With one target the leading axis of each array is left out."""

    _model: bytes
    _manifest: dict[str, Any]

    coef_: NDArray[np.float64]
    intercept_: float | NDArray[np.float64]
    lambda_: float | NDArray[np.float64]

    def _fit(
        self, space: Workspace, data: str, formula: str, flags: Sequence[str], keep_axis: bool | None = None
    ) -> None:
        """Run a fit and keep its model. keep_axis says whether one fit still gives arrays of fits."""
        self._model = space.run("fit", [data, formula], [*flags, "--output=-"])
        with np.load(io.BytesIO(self._model)) as contents:
            self._manifest, estimates = json.loads(contents["manifest.json"]), contents["estimates"]
        lambdas = np.array([fit.get("lambda") for fit in self._manifest["fits"]], dtype=np.float64)
        has_intercept = self._manifest["encoding"]["intercept"]
        intercepts = estimates[:, 0] if has_intercept else np.zeros(len(estimates))
        self.coef_, self.intercept_, self.lambda_ = estimates[:, int(has_intercept) :], intercepts, lambdas
        if len(estimates) == 1 and not keep_axis:
            self.coef_, self.intercept_, self.lambda_ = self.coef_[0], float(intercepts[0]), float(lambdas[0])
        if "kernel" in self._manifest["spec"]:
            del self.coef_

    def _fitted_model(self) -> bytes:
        return self._model

    def _show(self, *flags: str) -> str:
        model = self._fitted_model()
        with Workspace() as space:
            return space.run("show", ["-"], flags, feed=lambda stdin: stdin.write(model), warn=False).decode()

    def summary(self) -> str:
        """Return what `ridge fit` prints."""
        return self._show().rpartition("\nMade by: ")[0]

    def results(self) -> dict[str, Any]:
        """Return all that the fit found, as `ridge fit --json` gives it."""
        found: dict[str, Any] = json.loads(self._show("--json"))
        return found

    def terms(self) -> list[str]:
        """Return the name of each column of `coef_`."""
        names = [coefficient["term"] for coefficient in self.results()["fits"][0]["coefficients"]]
        return names[int(self._manifest["encoding"]["intercept"]) :]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, which the command and the Go library read."""
        Path(path).write_bytes(self._fitted_model())


def predictions(space: Workspace, model: bytes, data: str, flags: Sequence[str]) -> pa.Table:
    """Return the columns of `ridge predict` for a file in the workspace."""
    (space / "model.ridge").write_bytes(model)
    space.run("predict", ["model.ridge", data], [*flags, "--output=predictions.arrow"])
    with pa.OSFile(str(space / "predictions.arrow")) as file:
        return pa.ipc.open_file(file).read_all()
