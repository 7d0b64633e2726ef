"""Seconds per sample for a triangle's features by NumPy's matrix products, on one core."""
import json
import os
import sys
import timeit

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np  # noqa: E402

job = json.load(open(sys.argv[1]))
cells = np.fromfile(job["path"], "<f4").reshape(job["samples"], -1, 9)
rows, columns = np.triu_indices(9)


def rank2(x):
    return x.transpose(0, 2, 1) @ x / x.shape[1]


def rank3(x):
    x = np.ascontiguousarray(x.transpose(0, 2, 1))
    return (x[:, rows] * x[:, columns]) @ x.transpose(0, 2, 1) / x.shape[2]


def best(features):
    """The best batch size, since that decides what stays in the cache."""
    def run(size):
        return min(timeit.repeat(lambda: [features(cells[k : k + size]) for k in range(0, len(cells), size)], number=1, repeat=3))

    return min(map(run, [1, 4, 16, 128])) / len(cells)


print(json.dumps([best(rank2), best(rank3)]))
