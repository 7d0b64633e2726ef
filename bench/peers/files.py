"""Writes samples of a Heisenberg ferromagnet and a paramagnet in the formats that the job names."""
import json
import sys

import h5py
import numpy as np

job = json.load(open(sys.argv[1]))
count, size, random = job["samples"], job["size"], np.random.default_rng(0)
shape = (count, size, size, 3)
noise = random.normal(size=(64, size * size, 3)).astype("f4")


def blocks(ordered):
    for start in range(0, count, 64):
        axes = random.normal(size=(64, 1, 3)).astype("f4")
        spins = noise[:, random.permutation(size * size)] * random.choice([-1, 1], (64, size * size, 1)).astype("f4")
        spins += 2 * ordered * axes / np.linalg.norm(axes, axis=-1, keepdims=True)
        spins /= np.sqrt(np.einsum("nsc,nsc->ns", spins, spins))[..., None]
        yield slice(start, start + 64), spins.reshape(-1, *shape[1:])[: count - start]


for T, ordered in job["points"]:
    stem = f"{job['folder']}/T{T}"
    targets = [np.lib.format.open_memmap(f"{stem}.npy", "w+", "f4", shape)]
    with h5py.File(f"{stem}.h5", "w") as file:
        targets.append(file.create_dataset("spins", shape, "f4"))
        for place, spins in blocks(ordered):
            for target in targets:
                target[place] = spins
    if job["others"]:
        spins = targets[0]
        np.save(f"{stem}.fortran.npy", np.asfortranarray(spins, "f8"))
        np.savez_compressed(f"{stem}.npz", spins=spins)
        np.savetxt(f"{stem}.txt", spins[: count // 10].reshape(count // 10, -1), "%.7f")
        with open(f"{stem}.ovf", "wb") as file:
            file.write(f"# OOMMF OVF 2.0\n# Segment count: {count}\n".encode())
            for sample in spins:
                file.write(f"# xnodes: {size}\n# ynodes: {size}\n# znodes: 1\n# valuedim: 3\n# Begin: Data Binary 4\n".encode())
                file.write(np.float32(1234567).tobytes() + sample.tobytes() + b"\n# End: Data Binary 4\n")
print("null")
