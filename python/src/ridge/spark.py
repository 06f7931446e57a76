"""Fitting and predicting on a Spark DataFrame.

Each partition is piped to `ridge accumulate`, the parts are added by `ridge merge`, and the driver runs `ridge fit`.
Executors need Python with pyarrow, but not this package: the command and the few functions here are sent to them.
"""

import itertools
import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any, Literal

import pyarrow as pa
from pyspark import RDD, SparkFiles, TaskContext, cloudpickle
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import DoubleType, StructType

from ridge import _model, _process, _tables
from ridge._model import Fitted, predictions
from ridge._options import flags
from ridge._process import RidgeError, Workspace, find_binary

__all__ = ["Model", "fit"]

for _module in (sys.modules[__name__], _model, _process):
    cloudpickle.register_pickle_by_value(_module)

_Task = Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]

_FAN_IN = 32  # the most parts that one task, or the driver, merges

_OF_ROWS = ("weights", "missing", "folds", "fold_column", "group_column")
_MAY_CROSS_VALIDATE = ("folds", "fold_column", "group_column", "one_se", "l1_ratio", "lower", "upper", "method")


class Model(Fitted):
    """A model from `fit`, with `coef_`, `intercept_` and `lambda_`. It can be pickled."""

    _columns: list[str]  # those that the fit read

    def predict(
        self,
        frame: DataFrame,
        *,
        se: bool = False,
        interval: Literal["prediction", "confidence"] | None = None,
        level: float | None = None,
        unseen: Literal["error", "mean"] | None = None,
    ) -> DataFrame:
        """Return the frame with the columns of `ridge predict` added, such as `y_pred`."""
        words = flags({"se": se, "interval": interval, "level": level, "unseen": unseen})
        read = set(map(_tables.folded, self._columns))
        inputs = [name for name in frame.columns if _tables.folded(name) in read] or frame.columns[:1]
        with Workspace() as space:
            empty = _tables.write(space, _no_rows(frame).select(inputs))
            added = from_arrow_schema(predictions(space, self._model, empty, words).schema)
        if taken := set(added.names) & set(frame.columns):
            raise RidgeError(f"the frame already has the column {min(taken)!r}; drop or rename it")
        task = partial(_predict, _ship(frame), self._model, inputs, [*words, _threads(frame)])
        return _map(frame, frame.columns, task, StructType(frame.schema.fields + added.fields), pack=False)


def fit(frame: DataFrame, formula: str, *, seed: int = 0, **parameters: Any) -> Model:
    """Fit a frame in one pass. The parameters are those of `ridge.Ridge` that moments can serve.

    As in the command, rows with a missing value are dropped with a warning, unless `missing="error"`.
    """
    if not parameters.pop("fit_intercept", True):
        formula += " - 1" if "~" in formula else " ~ . - 1"
    of_rows = {name: parameters.get(name) for name in _OF_ROWS}
    if parameters.get("select") != "cv" and not flags({name: parameters.get(name) for name in _MAY_CROSS_VALIDATE}):
        of_rows["folds"] = 1
    model, row_flags, fit_flags = Model(), flags(of_rows), flags(parameters)
    with Workspace() as space:
        model._columns = _rehearse(space, frame, formula, row_flags, fit_flags)
        binary = _ship(frame)
        task = partial(_accumulate, binary, formula, [*row_flags, _threads(frame)], seed)
        parts = _gather(binary, _map(frame, model._columns, task, "part binary", pack=True).rdd)
        if not parts:
            raise RidgeError("the frame has no rows")
        (space / "frame.moments").write_bytes(_merge(space, parts))
        model._fit(space, "frame.moments", "", fit_flags)
    return model


def _no_rows(frame: DataFrame) -> pa.Table:
    return to_arrow_schema(frame.schema).empty_table()


def _rehearse(
    space: Workspace, frame: DataFrame, formula: str, row_flags: list[str], fit_flags: list[str]
) -> list[str]:
    """Run the commands on no rows, so that a mistake costs no job, and return the columns that they read."""
    empty = _tables.write(space, _no_rows(frame))
    found = space.run("accumulate", [empty, formula], [*row_flags, "--json", "--output=frame.moments"], warn=False)
    try:
        space.run("fit", ["frame.moments"], fit_flags)
    except RidgeError as error:
        if not str(error).endswith("there are no rows of data"):
            raise
    columns: list[str] = json.loads(found)["columns"]
    return columns


def _map(frame: DataFrame, used: Collection[str], task: _Task, schema: StructType | str, pack: bool) -> DataFrame:
    """Run a task on each partition. Spark reads only the used columns, and the task finds the others empty.

    With pack, each row's doubles travel as one array, which Spark turns into Arrow faster; their nulls become NaN.
    """
    # Columns travel under their positions, as mapInArrow fails on a name that has a dot or a backtick.
    numbered = frame.toDF(*(f"c{j}" for j in range(len(frame.columns))))
    kept = {f"c{j}": field.dataType for j, field in enumerate(frame.schema) if field.name in used}
    packed = [name for name, kind in kept.items() if pack and kind == DoubleType()]
    sent = [name for name, kind in kept.items() if not (pack and kind == DoubleType())]
    sent += [f"array({', '.join(packed)}) as packed"] if packed else []
    return numbered.selectExpr(*sent).mapInArrow(partial(_restoring, frame.columns, packed, task), schema)


def _restoring(
    names: list[str], packed: list[str], task: _Task, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    def restored(batch: pa.RecordBatch) -> pa.RecordBatch:
        columns, empty = dict(zip(batch.schema.names, batch.columns, strict=True)), pa.nulls(len(batch))
        if packed:
            rows = columns["packed"].flatten().to_numpy(zero_copy_only=False).reshape(-1, len(packed))
            columns.update(zip(packed, rows.T.copy(), strict=True))
        return pa.record_batch([columns.get(f"c{j}", empty) for j in range(len(names))], names=names)

    return task(map(restored, batches))


def _ship(frame: DataFrame) -> str:
    """Send the command to the executors, unless `--files` or an earlier call has, and return its name there."""
    context, binary = frame.sparkSession.sparkContext, find_binary()
    name = os.path.basename(binary)
    if not any(file.endswith("/" + name) for file in context.listFiles):
        context.addFile(binary)
    return name


def _threads(frame: DataFrame) -> str:
    return f"--threads={frame.sparkSession.conf.get('spark.task.cpus', '1')}"


def _gather(binary: str, rows: "RDD[Any]") -> list[bytes]:
    """Merge rows of moments in a tree on the executors, and return the few that reach its top."""
    while (count := rows.getNumPartitions()) > _FAN_IN:
        groups = rows.mapPartitionsWithIndex(lambda index, rows: ((index // _FAN_IN, row[0]) for row in rows))
        rows = groups.groupByKey(-(-count // _FAN_IN)).values().map(partial(_merge_group, binary))
    return [bytes(row[0]) for row in rows.collect()]


def _merge_group(binary: str, parts: Iterable[bytes]) -> tuple[bytes]:
    with Workspace(SparkFiles.get(binary)) as space:
        return (_merge(space, parts),)


def _merge(space: Workspace, parts: Iterable[bytes]) -> bytes:
    # Sorted, so that the last digits do not depend on which task finished first.
    for number, part in enumerate(sorted(parts)):
        (space / f"part{number}.moments").write_bytes(part)
    return space.run("merge", ["part*.moments"], ["--output=-"])


def _write_stream(first: pa.RecordBatch, rest: Iterable[pa.RecordBatch], file: IO[bytes]) -> None:
    with pa.ipc.new_stream(file, first.schema) as writer:
        for batch in itertools.chain([first], rest):
            writer.write_batch(batch)


def _accumulate(
    binary: str, formula: str, words: Sequence[str], seed: int, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    batches, context = iter(batches), TaskContext.get()
    if (first := next(batches, None)) is None or context is None:
        return
    # A seed of its own keeps a partition from being taken for a repeat of an equal one.
    words = [*words, f"--seed={(seed << 32 | context.partitionId()) % 2**64}", "--output=-"]
    with Workspace(SparkFiles.get(binary)) as space:
        feed = partial(_write_stream, first, batches)
        part = space.run("accumulate", ["-", formula], words, feed=feed, warn=False)  # the fit warns of all the rows
    yield pa.record_batch([pa.array([part])], names=["part"])


def _predict(
    binary: str, model: bytes, inputs: list[str], words: Sequence[str], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    with Workspace(SparkFiles.get(binary)) as space:
        for batch in batches:
            with (space / "batch.arrow").open("wb") as file:
                _write_stream(batch.select(inputs), [], file)
            added = predictions(space, model, "batch.arrow", words)
            yield from pa.table(batch.columns + added.columns, batch.schema.names + added.column_names).to_batches()
