"""Writes the formats' test files with the libraries that users write them with.

Run it in the directory data. It needs numpy, scipy, pandas, polars and pyarrow.
"""
import datetime as dt
import json
import os
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse as sp

NUMBER, DATE, TEXT, EMPTY = range(4)
ROWS = 21


def out(package, name):
    os.makedirs(f"{package}/testdata", exist_ok=True)
    return f"{package}/testdata/{name}"


def npy():
    x = np.arange(12).reshape(4, 3) - 5
    for kind in "i1 i2 >i4 i8 f2 >f2 f4 >f8".split():
        np.save(out("npy", f"signed_{kind.replace('>', 'big_')}.npy"), x.astype(kind))
    np.save(out("npy", "signed_fortran.npy"), np.asfortranarray(x, "f4"))
    for version in 2, 3:
        with open(out("npy", f"signed_version{version}.npy"), "wb") as file:
            np.lib.format.write_array(file, x.astype(float), (version, 0))
    for size in 1, 2, 4, 8:
        np.save(out("npy", f"u{size}.npy"), np.array([1, 2 ** (8 * size - 1)], f"u{size}"))
    np.save(out("npy", "bool.npy"), [True, False])
    np.save(out("npy", "half.npy"), np.array([2.0**-24, -65504, np.inf, np.nan, 0.1], "f2"))
    np.save(out("npy", "labels.npy"), ["cat", "é", "ox"])
    np.save(out("npy", "cube.npy"), np.zeros((1, 1, 1)))
    np.save(out("npy", "complex.npy"), [1j])
    np.save(out("npy", "objects.npy"), np.array([1], object))
    np.save(out("npy", "records.npy"), np.zeros(1, [("a", "f8")]))


def npz():
    x = np.array([[0, 2, 0, 5], [0, 0, 0, 0], [3, 0, 4, 0]])
    sp.save_npz(out("npz", "same_csr.npz"), sp.csr_matrix(x.astype(float)), compressed=False)
    sp.save_npz(out("npz", "same_csc.npz"), sp.csc_array(x.astype("f4")))
    sp.save_npz(out("npz", "same_coo.npz"), sp.coo_array(([4, 1, 5, 3, 1], ([2, 0, 0, 2, 0], [2, 1, 3, 0, 1])), (3, 4)))
    unsorted = sp.csr_array(([5.0, 1.5, 0.5, 4, 3], np.array([3, 1, 1, 2, 0], "i8"), np.array([0, 3, 3, 5], "i8")), (3, 4))
    sp.save_npz(out("npz", "same_unsorted.npz"), unsorted)
    sp.save_npz(out("npz", "dia.npz"), sp.dia_matrix(x))
    np.savez(out("npz", "dense.npz"), x=x)
    np.savez(out("npz", "outside.npz"), format=b"csr", shape=[1, 2], data=[1.0], indices=[2**32 + 1], indptr=[0, 1])


def typed():
    """Returns a table with a column of each type, and writes what each should be read as."""
    arrays, expected = {}, {}

    def add(name, values, arrow_type, kind=NUMBER, number=float, text=None):
        values = [values[i * i % 7 % len(values)] for i in range(ROWS)]
        arrays[name] = pa.array(values, arrow_type)
        expected[name] = {"Kind": kind}
        if number:
            expected[name]["Numbers"] = [None if v is None else number(v) for v in values]
        if text:
            expected[name]["Texts"] = ["" if v is None else text(v) for v in values]

    def days(instant):
        return (instant - dt.datetime(1970, 1, 1)) / dt.timedelta(1)

    add("whole", [0.1, -2.5, 1e300, 4, 5], pa.float64())
    add("double", [0.1, None, 1e-300, 4, -5], pa.float64())
    add("float", [0.5, -2.25, None], pa.float32())
    add("half", [np.float16(0.5), None, np.float16(-3)], pa.float16())
    add("int8", [-128, 127, None], pa.int8(), text=str)
    add("uint32", [2**32 - 1, 0, None], pa.uint32(), text=str)
    add("int64", [2**60 + 1, -(2**60) - 3, None], pa.int64(), text=str)
    add("uint64", [2**64 - 1, 7], pa.uint64(), text=str)
    add("bool", [True, False, None], pa.bool_(), text=lambda v: str(int(v)))
    add("cents", [Decimal("12.34"), Decimal("-0.07"), None], pa.decimal128(7, 2), text=str)
    add("long", [Decimal("123456789012345678901.123456789"), Decimal("-98765432109876543210.5"), None], pa.decimal128(35, 9))
    add("date", [dt.date(2024, 2, 29), dt.date(1969, 12, 31), None], pa.date32(), DATE, lambda v: (v - dt.date(1970, 1, 1)).days, str)
    for unit in "ms", "ns":
        add(unit, [dt.datetime(2001, 2, 3, 6), dt.datetime(1960, 1, 1, 12), None], pa.timestamp(unit), DATE, days, dt.datetime.isoformat)
    add("time", [dt.time(6), dt.time(18), None], pa.time64("us"), number=lambda v: v.hour / 24)
    add("text", ["north", "NA", None, "", "longer than twelve bytes, é"], pa.string(), TEXT, None, str)
    add("digits", ["1.5", "-2", None], pa.large_string(), TEXT, float, str)
    add("levels", ["b", "a", None], pa.dictionary(pa.int8(), pa.string()), TEXT, None, str)
    add("unset", [None], pa.float64())
    add("null", [None], pa.null(), EMPTY, text=str)
    with open("testdata/columns.json", "w") as file:
        file.write("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in expected.items()) + "\n}\n")
    return pa.table(arrays)


def parquet(table):
    def write(name, table, **options):
        pq.write_table(table, out("parquet", f"typed_{name}.parquet"), store_schema=False, write_statistics=False, **options)

    write("dictionary", table, row_group_size=12)
    write("version2", table, use_dictionary=False, data_page_version="2.0", compression="zstd", store_decimal_as_integer=True,
          write_page_checksum=True, data_page_size=1, write_batch_size=8)
    write("int96", table.select(["ns"]), use_deprecated_int96_timestamps=True, compression="none")
    encodings = {"double": "BYTE_STREAM_SPLIT", "float": "BYTE_STREAM_SPLIT", "int8": "DELTA_BINARY_PACKED", "int64": "DELTA_BINARY_PACKED",
                 "text": "DELTA_BYTE_ARRAY", "digits": "DELTA_LENGTH_BYTE_ARRAY", "long": "DELTA_BYTE_ARRAY", "bool": "RLE"}
    write("encodings", table.select(list(encodings)), use_dictionary=False, column_encoding=encodings, compression="none")
    required = pa.table([table["whole"]], pa.schema([pa.field("whole", pa.float64(), nullable=False)]))
    for codec in "gzip", "brotli", "lz4":
        write(codec, required, compression=codec)
    pl.from_arrow(table.drop_columns(["half"])).write_parquet(out("parquet", "typed_polars.parquet"))
    frame = pd.DataFrame({"tags": [[1], [2, 3]], "point": [{"a": 1, "b": 2}] * 2, "x": [1.5, 2.5]}, index=[7, 3])
    frame.to_parquet(out("parquet", "pandas.parquet"), index=True)
    frame.to_feather(out("arrow", "pandas.arrow"))


def arrow(table):
    with pa.ipc.new_file(out("arrow", "typed_lz4.arrow"), table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as file:
        file.write_table(table, max_chunksize=12)
    with pa.ipc.new_stream(out("arrow", "typed_stream.arrow"), table.schema) as file:
        file.write_table(table, max_chunksize=12)
    pl.from_arrow(table.drop_columns(["half"])).write_ipc(out("arrow", "typed_polars.arrow"), compression="zstd")


npy()
npz()
parquet(typed())
arrow(typed())
