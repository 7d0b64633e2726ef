"""Writes samples of a Heisenberg ferromagnet as the job's `kind` of file, and times the usual way to read that."""
import json
import sys
import time

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as parquet

job = json.load(open(sys.argv[1]))
path, count, size = job["path"], job["samples"], job["size"]
random = np.random.default_rng(0)
spins = np.empty((count, size, size, 3), "f4")
for start in range(0, count, 64):
    block = spins[start : start + 64]
    block[:] = random.standard_normal(block.shape, "f4") + 2 * random.standard_normal((len(block), 1, 1, 3), "f4")
    block /= np.sqrt(np.einsum("nyxc,nyxc->nyx", block, block))[..., None]


def opened(write):
    with open(path, "wb") as file:
        write(file)


def hdf5(**options):
    with h5py.File(path, "w") as file:
        file.create_dataset("spins", data=spins, **options)


def ovf(file):
    file.write(f"# OOMMF OVF 2.0\n# Segment count: {count}\n".encode())
    for step, sample in enumerate(spins):
        mesh = "".join(f"# {axis}{key}: {value}\n" for axis in "xyz" for key, value in [("min", 0), ("max", 1), ("stepsize", 1)])
        file.write(f"# Begin: Segment\n# Begin: Header\n# Desc: Iteration: {step}\n# valuedim: 3\n{mesh}".encode())
        file.write(f"# xnodes: {size}\n# ynodes: {size}\n# znodes: 1\n# End: Header\n# Begin: Data Binary 4\n".encode())
        file.write(np.float32(1234567).tobytes() + sample.tobytes() + b"\n# End: Data Binary 4\n# End: Segment\n")


def table():
    return pa.table({"spins": pa.FixedSizeListArray.from_arrays(spins.ravel(), spins[0].size)})


def sites():
    y, x = np.indices((size, size)).reshape(2, -1)
    return np.column_stack([np.tile(x, count), np.tile(y, count), spins.reshape(-1, 3)])


def from_arrow(whole):
    return whole["spins"].combine_chunks().flatten().to_numpy()


rows, batch = spins.reshape(count, -1), 2**21 // spins[0].size
write, read = {
    ".npy": (lambda: opened(lambda file: np.save(file, spins)), lambda: np.load(path)),
    ".npy, Fortran order, float64": (
        lambda: opened(lambda file: np.save(file, np.asfortranarray(spins, "f8"))),
        lambda: np.ascontiguousarray(np.load(path), "f4"),
    ),
    ".npz": (lambda: opened(lambda file: np.savez(file, spins=spins)), lambda: np.load(path)["spins"]),
    ".npz, compressed": (lambda: opened(lambda file: np.savez_compressed(file, spins=spins)), lambda: np.load(path)["spins"]),
    "HDF5": (hdf5, lambda: h5py.File(path)["spins"][()]),
    "HDF5, gzip": (lambda: hdf5(compression="gzip"), lambda: h5py.File(path)["spins"][()]),
    **{
        f"Arrow, {name}": (
            lambda name=name: feather.write_feather(table(), path, compression=name, chunksize=batch),
            lambda: from_arrow(feather.read_table(path, memory_map=False)),
        )
        for name in ["uncompressed", "lz4", "zstd"]
    },
    "Parquet": (lambda: parquet.write_table(table(), path, row_group_size=batch), lambda: from_arrow(parquet.read_table(path))),
    "text, a sample to a line": (lambda: np.savetxt(path, rows, "%.7f"), lambda: np.loadtxt(path)),
    "CSV, a site to a line": (
        lambda: np.savetxt(path, sites(), "%.7g", ",", header="x,y,Sx,Sy,Sz", comments=""),
        lambda: np.loadtxt(path, delimiter=",", skiprows=1),
    ),
    "OVF": (lambda: opened(ovf), None),
}[job["kind"]]
write()
times = []
for _ in range(job["runs"] if read else 0):
    start = time.perf_counter()
    read()
    times.append(time.perf_counter() - start)
print(json.dumps(min(times, default=None)))
