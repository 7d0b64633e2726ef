"""Seconds per independent sample of a square Ising ferromagnet, by each of mcising's cluster updates, on one core.

The count is variance / error², the error being the spread between long stretches of one equilibrated
chain. The slower of the energy and |m| counts, and only the updates are timed.
"""
import json
import sys
import time

import numpy as np
from mcising._core import IsingSimulation

job = json.load(open(sys.argv[1]))
size, T, STRETCHES = job["size"], job["T"], 192


def seconds_per_sample(algorithm, updates, length):
    simulation = IsingSimulation(size, 1.0, 0.0, 0.0, 0.0, 1, algorithm)
    simulation.set_spins(np.ones((size, size), np.int8))
    simulation.sweep(300 * updates, temperature=T)
    seconds, series = 0, []
    for _ in range(STRETCHES * length):
        start = time.perf_counter()
        simulation.sweep(updates, temperature=T)
        seconds += time.perf_counter() - start
        series.append([simulation.energy(), abs(simulation.magnetization())])
    series = np.array(series)
    return seconds / STRETCHES * max(series.reshape(STRETCHES, -1, 2).mean(1).var(0, ddof=1) / series.var(0))


print(json.dumps({"mcising, Swendsen–Wang": seconds_per_sample("swendsen_wang", 1, 96), "mcising, Wolff": seconds_per_sample("wolff", 2, 192)}))
