"""Handing data to the command: arrays as .npy, sparse matrices as .npz, and frames as Arrow."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import scipy.sparse
from numpy.typing import NDArray

from ridge._process import UsageError, Workspace

_BATCH_ROWS = 4096  # so that the command holds only a little of a frame at a time

# A formula whose left side is empty or is one name, perhaps in backticks.
_NAMED_TARGET = re.compile(r"\s*(?:`(?P<quoted>(?:\\.|[^`\\])+)`|(?P<bare>[\w.]+))?\s*(?:~(?P<terms>.*))?", re.DOTALL)


class Training(NamedTuple):
    """Training data that is in a workspace, as the command is told of it."""

    file: str
    formula: str
    parameters: dict[str, str]


def is_frame(x: object) -> bool:
    """Report whether x is a table whose columns have names."""
    names = x.column_names if isinstance(x, pa.Table) else getattr(x, "columns", None)
    return hasattr(x, "__arrow_c_stream__") and names is not None and all(isinstance(name, str) for name in names)


def as_table(frame: Any) -> pa.Table:
    """Return the columns of a pandas, polars or Arrow frame, without any index."""
    if hasattr(frame, "iloc"):
        return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    return pa.table(frame)


def write(space: Workspace, x: Any) -> str:
    """Write an array, a sparse matrix or an Arrow table, and return the file's name."""
    if isinstance(x, pa.Table):
        with pa.OSFile(str(space / "X.arrow"), "wb") as file, pa.ipc.new_stream(file, x.schema) as writer:
            writer.write_table(x, max_chunksize=_BATCH_ROWS)
        return "X.arrow"
    if scipy.sparse.issparse(x):
        scipy.sparse.save_npz(space / "X.npz", x, compressed=False)
        return "X.npz"
    np.save(space / "X.npy", x if x.flags.forc else np.ascontiguousarray(x))
    return "X.npy"


def write_training(
    space: Workspace, x: Any, y: NDArray[Any] | None, weights: NDArray[Any] | None, formula: str | None
) -> Training:
    """Write terms, targets and weights. Without y, the formula finds the targets in x."""
    target, terms = (None, "") if y is None else _split(formula)
    targets = [] if y is None else list(y.reshape(len(y), -1).T)
    added = targets + ([] if weights is None else [weights])
    names = ["y"] if len(targets) == 1 else [f"y{k + 1}" for k in range(len(targets))]
    parameters = {}
    if target is not None and (len(targets) > 1 or not isinstance(x, pa.Table) and target != "y"):
        raise UsageError(f"y is given, and cannot take the name {target!r} here; leave the formula's left side empty")
    if isinstance(x, pa.Table):
        if target is not None:
            x, names = _without(x, target), [target]
        names = [_unused(name, x.column_names) for name in names]
        names.append(_unused("weight", [*x.column_names, *names]))
        for name, column in zip(names, added, strict=False):
            x = x.append_column(name, pa.array(column))
    elif added:
        np.save(space / "y.npy", np.column_stack(added))
        names = ["y"] if len(added) == 1 else [f"y{k + 1}" for k in range(len(added))]
        parameters["targets"] = "y.npy"
    if weights is not None:
        parameters["weights"] = names[len(targets)]
    if targets:
        formula = f"{_sum(names[: len(targets)])} ~ {terms}"
    if "targets" in parameters and weights is None and terms == ".":
        formula = "~ ."  # there may be more targets than an argument has room for
    return Training(write(space, x), formula or "", parameters)


def _split(formula: str | None) -> tuple[str | None, str]:
    """Return the name that a formula gives to y, if any, and its right side."""
    match = _NAMED_TARGET.fullmatch(formula or "")
    if match is None:
        raise UsageError(f"y is given, so the left side of {formula!r} must be empty or one name; or leave out y")
    name = re.sub(r"\\([`\\])", r"\1", match["quoted"]) if match["quoted"] else match["bare"]
    return name, "." if match["terms"] is None else match["terms"].strip()


def _without(x: pa.Table, target: str) -> pa.Table:
    """Drop the column that the command would take for the target, so that it is not fitted to itself."""
    spelling = str if target in x.column_names else folded
    return x.select([j for j, name in enumerate(x.column_names) if spelling(name) != spelling(target)])


def folded(name: str) -> str:
    """Return what is common to the spellings by which the command finds a column."""
    return unicodedata.normalize("NFC", name).casefold()


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _sum(names: Sequence[str]) -> str:
    return " + ".join("`" + re.sub(r"([`\\])", r"\\\1", name) + "`" for name in names)
