"""Time a fit on two Spark executors beside MLlib's LinearRegression. Usage: on_spark.py [ROWS COLUMNS]

Both read the same Parquet files and fit one λ. A local cluster serves web pages that cannot be turned off, so run it as

    unshare --map-root-user --net sh -c 'ip link set lo up && python bench/on_spark.py'
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.sql import DataFrame, SparkSession

import ridge.spark

PARTS, REPEATS, PENALTY = 4, 5, 1000.0
SETTINGS = {
    "spark.executor.memory": "3g",
    "spark.log.level": "OFF",
    "spark.master.rest.enabled": "false",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def write_parts(folder: str, rows: int, columns: int) -> float:
    """Write the data, and return the target's standard deviation."""
    random = np.random.default_rng(0)
    slopes, targets = random.normal(size=columns), []
    for part in range(PARTS):
        x = random.normal(size=(columns, rows // PARTS))
        targets.append(slopes @ x + 10 * random.normal(size=rows // PARTS))
        table = pa.table([*x, targets[-1]], names=[*(f"x{j}" for j in range(columns)), "y"])
        pq.write_table(table, f"{folder}/{part}.parquet", row_group_size=50_000)
    return float(np.std(targets))


def mllib(frame: DataFrame, penalty: float) -> NDArray[np.float64]:
    vectors = VectorAssembler(inputCols=frame.columns[:-1], outputCol="features").transform(frame)
    return LinearRegression(labelCol="y", regParam=penalty).fit(vectors).coefficients.toArray()


def main(rows: int = 1_000_000, columns: int = 50) -> None:
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", "SPARK_SCALA_VERSION": "2.13"}
    with tempfile.TemporaryDirectory() as folder:
        deviation = write_parts(folder, rows, columns)
        with SparkSession.builder.master("local-cluster[2,1,3072]").config(map=SETTINGS).getOrCreate() as spark:
            frame = spark.read.parquet(folder)
            fits: dict[str, Callable[[], NDArray[np.float64]]] = {
                "MLlib": lambda: mllib(frame, PENALTY * deviation / rows),  # it scales λ as glmnet does
                "ridge": lambda: ridge.spark.fit(frame, "y ~ .", lam=PENALTY).coef_,
            }
            np.testing.assert_allclose(fits["ridge"](), fits["MLlib"](), atol=1e-8)  # this also warms the executors
            seconds: dict[str, list[float]] = {name: [] for name in fits}
            for _ in range(REPEATS):
                for name, fit in fits.items():
                    start = time.perf_counter()
                    fit()
                    seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        median = statistics.median(times)
        print(f"{name:8}{median:6.2f} s {statistics.median(seconds['MLlib']) / median:5.1f}×", np.round(times, 1))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
