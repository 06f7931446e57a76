"""Runs exported models in real engines, and compares them with `ridge predict`. .ci/export runs this."""

import csv
import datetime
import io
import json
import math
import random
import shlex
import sqlite3
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import onnx
import onnxruntime
import pytest
from predict_json import predict

SLY = "\"x'); --<b>"
Table = list[dict[str, Any]]


def ridge(*args: str | Path) -> bytes:
    done = subprocess.run(["ridge", *args], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def sample(count: int, seed: int, spread: float) -> Table:
    """Return rows of every kind of column. A spread above 1 reaches past the training range."""
    rng, rows = random.Random(seed), []
    for i in range(count):
        a, b = rng.uniform(-3, 3) * spread, rng.uniform(0.1, 9) * spread
        kind = rng.choice(["north", "north", "North", "O'Neil \\", SLY, "é", "-1"])
        moment = datetime.datetime(2000, 1, 1) + datetime.timedelta(days=rng.uniform(-400, 400) * spread**9)
        y = math.sin(a) + b / 3 + len(kind) / 4 + rng.gauss(0, 0.3)
        row = {
            "id": i,
            "a": a,
            "b": b,
            "count": rng.randrange(1, 6),
            "tiny": rng.random() * 1e-12,
            SLY: rng.gauss(0, 1),
        }
        row |= {"far": 1e9 + rng.random(), "dose": rng.choice([0.1, 0.25, 1 / 3, -2]), "kind": kind, "one": "same"}
        row |= {"smokes": rng.choice(["yes", "no"]), "flag": rng.choice([0, 1]), "day": moment.date().isoformat()}
        row |= {"moment": moment.isoformat(rng.choice("T "), "milliseconds"), "clock": moment.strftime("%H:%M")}
        row |= {"zoned": moment.isoformat("T", "seconds") + rng.choice(["Z", "+05:30", "-08:00"])}
        row |= {"y": y, "z": a * b + rng.gauss(0, 1), "visits": int(math.exp(y / 3) * rng.random() * 3)}
        row |= {"high": "it's" if y > 3 else "low", "grade": ["poor", "fair", SLY][(y > 2.5) + (y > 3.5)]}
        rows.append(row)
    return rows


def with_gaps(rows: Table, columns: Sequence[str], values: Sequence[Any] = (None, "")) -> Table:
    rng = random.Random(7)
    return [row | {c: rng.choice(values) for c in columns if rng.random() < 0.08} for row in rows]


def write(path: Path, rows: Table) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def in_sqlite(query: str, rows: Table) -> tuple[list[str], list[Any]]:
    """Run a query on typed values."""
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE {quoted(SLY)} ({', '.join(map(quoted, rows[0]))})")
    database.executemany(
        f"INSERT INTO {quoted(SLY)} VALUES ({','.join('?' * len(rows[0]))})", [[*r.values()] for r in rows]
    )
    cursor = database.execute(query)
    return [column[0] for column in cursor.description], cursor.fetchall()


def in_duckdb(query: str, path: Path) -> tuple[list[str], list[Any]]:
    """Run a query on the types that DuckDB gives a file's columns."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.read_csv(str(path), header=True, sep=",", quotechar='"', escapechar='"', na_values=["", "NA"]).create_view(
        "v"
    )
    database.execute(f"CREATE TABLE {quoted(SLY)} AS FROM v")
    cursor = database.execute(query)
    return [column[0] for column in cursor.description], cursor.fetchall()


def numeric(value: Any, is_date: bool) -> float | None:
    if value in (None, "", "NA"):
        return None
    if not is_date:
        return float(value)
    moment = datetime.datetime.fromisoformat("1970-01-01 " + value if value[2] == ":" else value)
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp() / 86400


def in_onnxruntime(graph: bytes, rows: Table) -> tuple[list[str], list[Any]]:
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    metadata = session.get_modelmeta().custom_metadata_map
    numbers, texts, dates = (json.loads(metadata[key]) for key in ("numbers", "texts", "dates"))
    feed = {
        "numbers": np.array([[numeric(row[c], c in dates) for c in numbers] for row in rows], dtype=float),
        "texts": np.array([[row[c] or "" for c in texts] for row in rows], dtype=object),
    }
    columns = session.run(None, {given.name: feed[given.name] for given in session.get_inputs()})
    return [output.name for output in session.get_outputs()], list(zip(*columns, strict=True))


def from_json(text: bytes, rows: Table) -> tuple[list[str], list[Any]]:
    model = json.loads(text)
    types = {i["name"]: i["type"] for i in model["inputs"]}
    typed = [{c: row[c] if t == "text" else numeric(row[c], t == "date") for c, t in types.items()} for row in rows]
    return model["outputs"], [predict(model, row) for row in typed]


def compare(engine: str, got: tuple[list[str], list[Any]], want: list[list[str]]) -> None:
    assert got[0] == want[0], engine
    for i, (row, cells) in enumerate(zip(got[1], want[1:], strict=True)):
        for name, value, cell in zip(want[0], row, cells, strict=True):
            where = f"{engine}: row {i}, {name}"
            if cell == "":
                assert value in (None, "") or math.isnan(value), where
            elif isinstance(value, str):
                assert value == cell, where
            else:
                assert value == pytest.approx(float(cell), rel=1e-9, abs=1e-9), where


def check(folder: Path, train: Table, new: Table, fit: str, *, unseen: bool = False, sql: bool = True) -> None:
    model, path, flags = folder / "m.ridge", write(folder / "new.csv", new), ["--unseen", "mean"] * unseen
    words = [word.replace("SLY", f"`{SLY}`") for word in shlex.split(fit)]
    ridge("fit", write(folder / "train.csv", train), *words, "-o", model, "--no-inference")
    want = list(csv.reader(io.StringIO(ridge("predict", model, path, *flags).decode())))
    assert sum(row[0] != "" for row in want) > len(new) / 3
    compare("ONNX Runtime", in_onnxruntime(ridge("export", model, "--to", "onnx", *flags), new), want)
    if not unseen:
        compare("JSON", from_json(ridge("export", model, "--to", "json"), new), want)
    if not sql:
        return
    query = ridge("export", model, "--to", "sql", "--table", quoted(SLY), "--keep", "id", *flags).decode()
    query = f"SELECT * FROM ({query}) AS predictions ORDER BY id"
    want = [[str(i), *row] for i, row in zip(["id", *range(len(new))], want, strict=True)]
    compare("SQLite", in_sqlite(query, new), want)
    as_imported = [{c: v if c == "id" else "" if v is None else str(v) for c, v in row.items()} for row in new]
    compare("SQLite on text", in_sqlite(query, as_imported), want)
    compare("DuckDB", in_duckdb(query, path), want)


TRAIN, NEW = sample(300, 1, 1), sample(80, 2, 1.5)
GAPPY = ["a", "b", "count", "kind", "day", "dose", "smokes"]


@pytest.mark.parametrize(
    "fit",
    [
        "'y ~ 1' --lambda 1",
        "'y ~ kind'",
        "'y ~ a + one'",
        "'y ~ a + b + SLY + flag + smokes'",
        "'y ~ kind * a * smokes - 1'",
        "'y ~ kind:smokes + kind:log(b):a' --contrasts full",
        "'y ~ factor(count) * kind + factor(dose) + factor(count / 10)'",
        "'y ~ log(b) + log2(b) + log10(b) + log1p(b) + log1p(tiny) + exp(a) + sqrt(b) + abs(a) + sin(a) + cos(far)'",
        "'y ~ I(1 / count) + I(a - (b - -2)) + I(a / (b * count)) + I((a + b) * b) + I(-a^2) + I(b^-0.5) + I(a^3)'",
        "'y ~ poly(a, 3) * kind + poly(b, 4, raw = TRUE) + poly(far, 2):poly(count, 2)'",
        "'y ~ poly(a, 25)' --lambda 1",
        "'y ~ s(a) + s(log(b), k = 50) + s(count) + s(flag) + s(day) + kind'",
        "'y ~ day + moment + zoned + clock'",
        "'y ~ factor(day)' --lambda 1 UNSEEN",
        "'y + z + log(b) ~ a * kind + offset(count)'",
        "'y ~ a + b + count + kind' --l1-ratio 1 --lambda 50",
        "'visits ~ a + kind + offset(log(b)) + offset(flag)' --family poisson --lambda 1",
        "'high ~ a + b * kind' --lambda 1",
        "'high ~ I(b^9)' --lambda 0.001",
        "'high ~ a + b + kind' --family multinomial --lambda 1",
        "'grade ~ s(a) + b + kind' --lambda 1",
        "'high ~ a + b + kind' --family classifier",
        "'grade ~ a + b + kind' --family classifier",
        "'y + z ~ a + b + kind' --kernel linear --lambda 1",
    ],
)
def test_models(tmp_path: Path, fit: str) -> None:
    check(tmp_path, TRAIN, with_gaps(NEW, GAPPY), fit.removesuffix("UNSEEN"), unseen=fit.endswith("UNSEEN"))


@pytest.mark.parametrize("trained_with_gaps", [False, True])
def test_filling(tmp_path: Path, trained_with_gaps: bool) -> None:
    train = with_gaps(TRAIN, GAPPY) if trained_with_gaps else TRAIN
    fit = "'y ~ s(a) + log(b) * kind + kind:smokes + count + factor(count):a + factor(dose) + day' --missing fill"
    check(tmp_path, train, with_gaps(NEW, GAPPY, [None, "", "NA"]), fit)


@pytest.mark.parametrize("missing", ["drop", "fill"])
def test_the_fits_own_missing_tokens(tmp_path: Path, missing: str) -> None:
    def marked(rows: Table) -> Table:
        return with_gaps(with_gaps(rows, ["a", "count"], [-999]), ["kind"], ["refused"])

    check(
        tmp_path,
        marked(TRAIN),
        marked(NEW),
        f"'y ~ a + factor(count) + kind' --na=-999 --na refused --missing {missing}",
    )


UNSEEN = [
    row | {"kind": "new"} if i % 3 == 0 else row | {"count": 2.5} if i % 3 == 1 else row for i, row in enumerate(NEW)
]


def test_unseen_levels_may_take_the_average(tmp_path: Path) -> None:
    check(tmp_path, TRAIN, with_gaps(UNSEEN, ["kind"]), "'y ~ kind * factor(count) + kind:a'", unseen=True)


@pytest.mark.parametrize("missing", ["drop", "fill"])
def test_unseen_levels_get_no_prediction(tmp_path: Path, missing: str) -> None:
    model, new = tmp_path / "m.ridge", [*UNSEEN[:3], NEW[0] | {"one": "other"}]
    ridge(
        "fit", write(tmp_path / "train.csv", TRAIN), "y ~ kind:factor(count) + one", "--missing", missing, "-o", model
    )
    query = ridge("export", model, "--to", "sql", "--table", quoted(SLY)).decode()
    for _, rows in (in_sqlite(query, new), in_duckdb(query, write(tmp_path / "new.csv", new))):
        assert [row[0] is None for row in rows] == [True, True, False, True]
    _, rows = in_onnxruntime(ridge("export", model, "--to", "onnx"), new)
    assert [math.isnan(row[0]) for row in rows] == [True, True, False, True]


def test_sqlite_takes_no_text_or_absent_column_for_zero(tmp_path: Path) -> None:
    model = tmp_path / "m.ridge"
    ridge("fit", write(tmp_path / "train.csv", TRAIN), "y ~ a + day", "--missing", "fill", "-o", model)
    query = ridge("export", model, "--to", "sql", "--table", quoted(SLY)).decode()
    assert in_sqlite(query, [{"a": "1,5", "day": "2000-01-31"}, {"a": 1, "day": "31/01/2000"}])[1] == [(None,), (None,)]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(query, [{"day": "2000-01-31"}])


@pytest.mark.parametrize(
    "flags",
    [
        "--kernel rbf",
        "--kernel rbf --gamma 0.2 --approx nystrom --features 40",
        "--kernel laplacian --gamma 0.2 --approx fourier --features 40",
        "--kernel laplacian --gamma 0.2",
        "--kernel poly --gamma 0.2",
        "--kernel sigmoid --gamma 0.01 --lambda 1",
        *(f"--kernel matern --nu {nu} --length-scale 2" for nu in ("0.5", "1.5", "2.5", "inf")),
    ],
)
def test_kernels(tmp_path: Path, flags: str) -> None:
    check(
        tmp_path,
        TRAIN,
        with_gaps(NEW[:30], ["a", "kind"]),
        f"'y ~ a + log(b) + kind + offset(flag)' {flags}",
        sql=False,
    )


@pytest.mark.parametrize(
    ("columns", "formula"), [(1900, "y ~ . - id - site"), (80, "y ~ (. - id - site)^2"), (1, "y ~ site * x0")]
)
def test_thousands_of_terms(tmp_path: Path, columns: int, formula: str) -> None:
    rng = random.Random(3)
    rows = [
        {"id": i, "y": rng.random(), "site": f"s{i % 2000}"} | {f"x{j}": round(rng.random(), 3) for j in range(columns)}
        for i in range(4000 if columns == 1 else 30)
    ]
    check(tmp_path, rows, rows[:20], f"'{formula}' --lambda 1")
