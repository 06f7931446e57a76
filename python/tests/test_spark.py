"""ridge.spark on a real cluster of two executors, against the fit of the same rows on one machine.

A local cluster's workers serve web pages that cannot be turned off, so these tests run only where
loopback is the sole network. .ci/python makes such a namespace, and says so with RIDGE_LOOPBACK_ONLY.
"""

import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pyspark import TaskContext
from pyspark.sql import SparkSession

import ridge.spark
from ridge import Ridge, RidgeError, RidgeWarning, UsageError
from ridge._process import find_binary

pytestmark = [
    pytest.mark.skipif("RIDGE_LOOPBACK_ONLY" not in os.environ, reason="needs a loopback-only network"),
    pytest.mark.filterwarnings("ignore::ridge.RidgeWarning"),
]

EXAMPLES = Path(__file__).parents[1] / "examples"
SETTINGS = {"spark.ui.enabled": "false", "spark.master.rest.enabled": "false", "spark.log.level": "OFF"}
FORMULA = "y ~ . - id - fold + a:zone"
SCHEMA = "id long, a double, b double, zone string, fold long, w double, y double"


@pytest.fixture(scope="module", autouse=True)
def loopback(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # short jobs start sooner
        patch.setenv("SPARK_LOCAL_DIRS", str(tmp_path_factory.mktemp("spark")))
        yield


@pytest.fixture(scope="module")
def spark(loopback):
    waiting = {
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)  # so that the executors lack this package
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=SETTINGS | waiting).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module")
def rows():
    random, count = np.random.default_rng(0), 3000
    rows = pd.DataFrame({"id": np.arange(count), "a": random.normal(size=count), "b": random.normal(1e4, 1, count)})
    rows["zone"] = np.where(rows.id >= 2950, "alone", random.choice(["east", "north", "west"], count))
    rows["fold"], rows["w"] = rows.id % 5, random.uniform(0.5, 2, count)
    rows["y"] = rows.a - rows.b + 3 * (rows.zone == "alone") + random.normal(size=count)
    rows.loc[7, "a"] = np.nan
    return rows


def partitioned(spark, rows, edges, log=None):
    """Return a frame with a partition between each pair of edges. With a log, the first task fails once, halfway."""

    def produce(_):
        import pyarrow as pa

        task = TaskContext.get()
        part = rows[edges[task.partitionId()] : edges[task.partitionId() + 1]]
        if log:
            (log / f"{task.partitionId()}-{task.attemptNumber()}").write_text(str(os.getppid()))
        for number, batch in enumerate(pa.Table.from_pandas(part).to_batches(200)):
            if log and (task.partitionId(), task.attemptNumber(), number) == (0, 0, 3):
                raise OSError("the disk failed")
            yield batch.cast(batch.schema.set(3, pa.field("zone", pa.string())))

    return spark.range(len(edges) - 1, numPartitions=len(edges) - 1).mapInArrow(produce, SCHEMA)


def assert_same(got, want):
    assert got.terms() == want.terms()
    assert_allclose(got.coef_, want.coef_, rtol=1e-10)
    assert_allclose(got.intercept_, want.intercept_, rtol=1e-10)


def test_an_empty_partition_a_lone_level_and_a_failed_task(spark, rows, tmp_path):
    frame = partitioned(spark, rows, [0, 1000, 1000, 2000, 2900, 3000], log=tmp_path)
    with pytest.warns(RidgeWarning, match="1 of the 3000 rows dropped"):
        got = ridge.spark.fit(frame, FORMULA, weights="w")
    assert_same(got, Ridge(formula=FORMULA, weights="w", missing="drop").fit(rows))
    assert (tmp_path / "0-1").exists(), "no task was tried again"
    assert len({path.read_text() for path in tmp_path.iterdir()}) == 2, "the tasks did not run on two executors"


def test_a_tree_of_merges_keeps_the_folds(spark, rows, monkeypatch):
    monkeypatch.setattr(ridge.spark, "_FAN_IN", 2)
    parameters = {"fold_column": "fold", "l1_ratio": 1, "lam": [1, 30, 1000], "missing": "drop"}
    got = ridge.spark.fit(partitioned(spark, rows, [0, 1, 3, 3, 700, 3000]), "y ~ a + b + zone", **parameters)
    assert_same(got, Ridge(formula="y ~ a + b + zone", **parameters).fit(rows))


def test_equal_partitions_both_count_and_predictions_are_added(spark, rows):
    frame = partitioned(spark, rows, [0, 3000])
    model = pickle.loads(pickle.dumps(ridge.spark.fit(frame.union(frame), FORMULA, lam=4)))
    want = Ridge(formula=FORMULA, lam=2, missing="drop").fit(rows)
    assert_same(model, want)
    got = model.predict(frame.drop("y"), se=True).toArrow()
    assert got.column_names == ["id", "a", "b", "zone", "fold", "w", "y_pred", "y_se"]
    assert_allclose(got["y_pred"].to_numpy(), want.predict(rows), rtol=1e-10)


def test_sparks_types_and_awkward_names(spark):
    frame = spark.range(60, numPartitions=2).selectExpr(
        "cast(id % 7 as decimal(9, 2)) as `a.b`",
        "id % 3 = 0 as `c``d`",
        "date_add(date '2024-01-01', cast(id * id as int)) as day",
        "timestamp_seconds(id % 11 * 9000) as time",
        "cast(sin(id) + id % 7 as float) as Y",
        "array(id) as list",
    )
    model = ridge.spark.fit(frame, "y ~ . - list", lam=1)
    want = Ridge(formula="y ~ . - list", lam=1).fit(table := frame.toArrow())
    assert_same(model, want)
    got = model.predict(frame).toArrow()
    assert got["list"].to_pylist() == table["list"].to_pylist()
    assert_allclose(got["Y_pred"].to_numpy(), want.predict(table), rtol=1e-10)


def test_bad_rows_and_no_rows(spark):
    frame = spark.range(9, numPartitions=1).selectExpr("id", "nullif(id, 4) as y")
    with pytest.raises(Exception, match='column "y": the value is missing'):
        ridge.spark.fit(frame, "y ~ id", missing="error")
    with pytest.raises(RidgeError, match="no rows"):
        ridge.spark.fit(frame.where("id < 0"), "y ~ id")


def test_mistakes_are_refused_before_any_job(spark):
    frame = spark.range(5).selectExpr("id", "cast(raise_error('a job ran') as double) as y")
    with pytest.raises(RidgeError, match="--select loo needs the rows"):
        ridge.spark.fit(frame, "y ~ id", select="loo")
    with pytest.raises(RidgeError, match='no column "x"'):
        ridge.spark.fit(frame, "y ~ x")
    with pytest.raises(UsageError, match="learn their basis"):
        ridge.spark.fit(frame, "y ~ s(id)")


def test_the_example(tmp_path):
    table, settings = EXAMPLES.parents[1] / "examples/diabetes.csv", [f"--conf={k}={v}" for k, v in SETTINGS.items()]
    command = [
        "spark-submit",
        "--master=local[1]",
        f"--files={find_binary()}",
        *settings,
        EXAMPLES / "spark_fit.py",
        table,
        "progression",
        "m.ridge",
    ]
    printed = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert "progression_upper" in printed
    want, got = Ridge(formula="progression").fit(pd.read_csv(table)), np.load(tmp_path / "m.ridge")
    assert json.loads(got["manifest.json"])["rows"] == 442
    assert_allclose(got["estimates"][0, 1:], want.coef_, rtol=1e-9)
