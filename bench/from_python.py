"""Time a tuned fit from Python, hand-over included, beside RidgeCV. Usage: from_python.py [ROWS COLUMNS]"""

import statistics
import sys
import time

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from ridge import Ridge

REPEATS = 5


def main(rows: int = 200_000, columns: int = 200) -> None:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    y = x @ random.normal(size=columns) + 10 * random.normal(size=rows)
    forms = {"array": x, "pandas": pd.DataFrame(x).add_prefix("x")}
    estimators = {"RidgeCV()": RidgeCV(), "Ridge()": Ridge(), 'Ridge(select="loo")': Ridge(select="loo")}
    for form, terms in forms.items():
        seconds: dict[str, list[float]] = {name: [] for name in estimators}
        for _ in range(REPEATS):
            for name, estimator in estimators.items():
                start = time.perf_counter()
                estimator.fit(terms, y)
                seconds[name].append(time.perf_counter() - start)
        peer = statistics.median(seconds["RidgeCV()"])
        for name, estimator in estimators.items():
            np.testing.assert_allclose(estimator.coef_, estimators["RidgeCV()"].coef_, atol=0.02)
            median = statistics.median(seconds[name])
            print(f"{form:8}{name:22}{median:6.2f} s {peer / median:5.1f}×")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
