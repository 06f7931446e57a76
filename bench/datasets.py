"""Generates the data: `datasets.py KIND ROWS COLUMNS FILE` writes FILE into the working directory.

Beside it go the target (y.npy), the terms of some rows that were held back (new.*, in FILE's format) and their
noise-free target (truth.txt). All the files of one kind and shape hold the same numbers.
"""

import gzip
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import scipy.io
import scipy.sparse as sp
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[np.float64]
HELD_BACK = 200


@dataclass
class Draw:
    terms: Array | sp.csr_matrix
    truth: Array
    target: Array
    extras: list[pl.Series] = field(default_factory=list)  # further columns of a table


def noisy(rng: Generator, terms: Array | sp.csr_matrix, signal: Array, noise: float = 1) -> Draw:
    truth = (signal - signal.mean(0)) / signal.std(0)
    return Draw(terms, truth, truth + noise * rng.standard_normal(truth.shape))


def correlated(rng: Generator, rows: int, columns: int) -> Array:
    factors = min(8, columns // 3)
    x = rng.standard_normal((rows, columns))
    x += rng.standard_normal((rows, factors)) @ rng.normal(0, 0.4, (factors, columns))
    x += rng.standard_normal(columns)
    return x


def linear(rng: Generator, rows: int, columns: int, targets: int = 1) -> Draw:
    x = correlated(rng, rows, columns)
    return noisy(rng, x, (x @ rng.standard_normal((columns, targets))).squeeze())


def few(rng: Generator, rows: int, columns: int) -> Draw:
    """Only eight terms matter."""
    x = correlated(rng, rows, columns)
    return noisy(rng, x, x[:, rng.permutation(columns)[:8]] @ rng.standard_normal(8))


def collinear(rng: Generator, rows: int, columns: int, smallest: float) -> Draw:
    """The singular values fall evenly, on a log scale, from 1 to `smallest`."""
    rotation = np.linalg.qr(rng.standard_normal((columns, columns)))[0]
    x = rng.standard_normal((rows, columns)) * np.geomspace(1, smallest, columns) @ rotation
    return noisy(rng, x, x @ rng.standard_normal(columns), noise=smallest)


def spectra(rng: Generator, rows: int, columns: int) -> Draw:
    """Each row is a smooth curve, and so are the coefficients."""
    x = rng.standard_normal((rows, columns)).cumsum(1) / columns**0.5 + rng.normal(0, 0.02, (rows, columns))
    return noisy(rng, x, x @ np.sin(np.linspace(0, 9, columns)), noise=0.3)


def curved(rng: Generator, rows: int, columns: int) -> Draw:
    x = rng.uniform(-2, 2, (rows, columns))
    return noisy(rng, x, np.sin(2 * x[:, 0]) + x[:, 1] ** 2 / 2 + np.tanh(3 * x[:, 2]) + np.abs(x[:, 3]) + x[:, 4] / 2, noise=0.5)


def binary(rng: Generator, rows: int, columns: int) -> Draw:
    draw = linear(rng, rows, columns)
    chance = 1 / (1 + np.exp(-2 * draw.truth))
    return Draw(draw.terms, chance, rng.binomial(1, chance).astype(float))


def classes(rng: Generator, rows: int, columns: int) -> Draw:
    """Five classes. The truth is the chance of the last."""
    draw = linear(rng, rows, columns, targets=5)
    chance = np.exp(draw.truth[:, -1]) / np.exp(draw.truth).sum(1)
    return Draw(draw.terms, chance, (draw.truth + rng.gumbel(size=draw.truth.shape)).argmax(1).astype(float))


def counts(rng: Generator, rows: int, columns: int) -> Draw:
    draw = linear(rng, rows, columns)
    mean = np.exp(0.5 + draw.truth / 2)
    return Draw(draw.terms, mean, rng.poisson(mean).astype(float))


def sparse(rng: Generator, rows: int, columns: int) -> Draw:
    """Twenty entries a row, in columns of very unequal frequency."""
    entries = 20 * rows
    places = (np.arange(entries) // 20, (columns * rng.random(entries) ** 2).astype(int))
    x = sp.csr_matrix((rng.random(entries).round(4), places), (rows, columns))
    return noisy(rng, x, x @ rng.standard_normal(columns))


def genotypes(rng: Generator, rows: int, columns: int) -> Draw:
    x = (rng.random((2, rows, columns), np.float32) < rng.uniform(0.05, 0.5, columns)).sum(0, dtype=float)
    return noisy(rng, x, x @ rng.standard_normal(columns))


def factor(rng: Generator, rows: int, levels: int, spelling: str = "shop{}", numbers: int = 5) -> Draw:
    """Some numbers, and the text column `g`. The rows that are held back repeat levels of the others."""
    x = correlated(rng, rows, numbers)
    codes = rng.integers(levels, size=rows)
    codes[-HELD_BACK:] = codes[:HELD_BACK]
    draw = noisy(rng, x, x.sum(1) + 2 * rng.standard_normal(levels)[codes])
    draw.extras = [pl.Series("g", [spelling.format(level) for level in range(levels)]).gather(codes)]
    return draw


def with_column(rng: Generator, rows: int, columns: int, extra: pl.Series) -> Draw:
    draw = linear(rng, rows, columns)
    draw.extras = [extra]
    return draw


def gaps(rng: Generator, rows: int, columns: int) -> Draw:
    draw = linear(rng, rows, columns)
    draw.terms[:-HELD_BACK][rng.random((rows - HELD_BACK, columns)) < 0.01] = np.nan
    return draw


KINDS: dict[str, Callable[[Generator, int, int], Draw]] = {
    **{kind.__name__: kind for kind in (few, spectra, curved, binary, classes, counts, sparse, genotypes, gaps)},
    "linear": linear,
    "factor": factor,
    "targets": lambda rng, n, p: linear(rng, n, p, targets=p),
    "collinear": lambda rng, n, p: collinear(rng, n, p, 1e-4),
    "singular": lambda rng, n, p: collinear(rng, n, p, 1e-8),
    "quoted": lambda rng, n, p: factor(rng, n, 12, 'Branch {}, the "old" one', numbers=p),
    "weighted": lambda rng, n, p: with_column(rng, n, p, pl.Series("w", rng.uniform(0.1, 3, n))),
    "labelled": lambda rng, n, p: with_column(rng, n, p, ("customer-" + pl.Series(rng.permutation(n)).cast(str)).alias("id")),
}


def write_table(path: Path, table: pl.DataFrame) -> None:
    match path.name.partition(".")[2]:
        case "csv":
            table.write_csv(path, float_precision=6)
        case "csv.gz":
            path.write_bytes(gzip.compress(table.write_csv(float_precision=6).encode(), compresslevel=1))
        case "csv.zst":
            table.write_csv(path, float_precision=6, compression="zstd")
        case "parquet":
            table.write_parquet(path)
        case "onegroup.parquet":
            table.write_parquet(path, row_group_size=table.height, compression="snappy", use_pyarrow=True)
        case "arrow":
            table.write_ipc(path)
        case "xlsx":
            table.write_excel(path)


def write_plink(path: Path, x: Array, y: Array) -> None:
    calls = np.zeros((x.shape[1], -(-len(x) // 4) * 4), np.uint8)
    calls[:, : len(x)] = np.choose(x.T.astype(np.uint8), np.array([0b11, 0b10, 0b00], np.uint8))
    path.write_bytes(bytes([0x6C, 0x1B, 1]) + (calls.reshape(-1, 4) @ np.array([1, 4, 16, 64], np.uint8)).tobytes())
    path.with_suffix(".bim").write_text("".join(f"1 rs{j} 0 {j + 1} A G\n" for j in range(x.shape[1])))
    path.with_suffix(".fam").write_text("".join(f"{i} {i} 0 0 0 {value}\n" for i, value in enumerate(y.tolist())))
    np.save(path.with_suffix(".npy"), x)  # the peers read no PLINK files


def write(path: Path, draw: Draw, rows: slice) -> None:
    x, y = draw.terms[rows], draw.target[rows]
    match path.suffix:
        case ".npy":
            np.save(path, x)
        case ".npz":
            sp.save_npz(path, x, compressed=False)
        case ".mtx":
            scipy.io.mmwrite(path, x)
        case ".svm":
            from sklearn.datasets import dump_svmlight_file

            dump_svmlight_file(x, y, str(path), zero_based=False)
        case ".bed":
            write_plink(path, x, y)
        case _:
            numbers = pl.DataFrame(x, [f"x{j + 1}" for j in range(x.shape[1])], orient="row", nan_to_null=True)
            write_table(path, numbers.with_columns(pl.Series("y", y), *(extra[rows] for extra in draw.extras)))


def main(kind: str, rows: int, columns: int, file: str) -> None:
    draw = KINDS[kind](np.random.default_rng([rows, columns]), rows + HELD_BACK, columns)
    np.save("y.npy", draw.target[:rows])
    np.savetxt("truth.txt", draw.truth[rows:].reshape(HELD_BACK, -1)[:, -1])
    write(Path("new." + file.partition(".")[2]), draw, slice(rows, None))
    write(Path(file), draw, slice(rows))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
