"""Seconds per independent sample of a cubic Heisenberg ferromagnet, on one core.

The mean of a run is as good as variance / error² independent samples, the error being the spread
between runs. The slower of the energy and |m| counts.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"
import numpy as np  # noqa: E402
from spirit import configuration, constants, geometry, hamiltonian, simulation, state, system  # noqa: E402
from spirit.parameters import mc  # noqa: E402

job = json.load(open(sys.argv[1]))
size, T, RUNS = job["size"], job["T"], job["runs"]


def spinmc(algorithm):
    def run(folder, measurements):
        (folder / "job.toml").write_text(f"""
            grid = {{ dimensions = {[size] * 3}, sublattices = 1, spin_magnitudes = [1.0], periodic_boundary = [true, true, true] }}
            output = {{ savefile = "out.txt", energy = true, heat_capacity = true, magnetization_abs = true, susceptibility_abs = true }}
            exchange = [{{ from_sublattice = 0, to_sublattice = 0, strength = 1.0, offsets = [[1,0,0],[-1,0,0],[0,1,0],[0,-1,0],[0,0,1],[0,0,-1]] }}]
            [simulation]
            initial_state = "z"
            boltzmann_constant = 1
            model = "heisenberg"
            algorithm = "{algorithm}"
            num_threads = 1
            equilibration_steps = {job["equilibration"]}
            measurement_steps = {measurements}
            temperatures = {[T + 1e-7 * k for k in range(RUNS)]}""")
        start = time.perf_counter()
        subprocess.run([Path(sys.executable).with_name("spinmc"), "run", "-i", "job.toml"], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as name:
        # Start-up and equilibration are measured apart, and not counted.
        overhead = run(Path(name), 10)
        seconds = run(Path(name), job["steps"]) - overhead
        _, energy, heat, m, chi = np.loadtxt(Path(name) / "out.txt").T
    variances = heat.mean() * T**2 / size**3, chi.mean() * T / size**3
    return seconds / RUNS * max(x.var(ddof=1) / variance for x, variance in zip([energy, m], variances))


def spirit():
    with state.State("", quiet=True) as p:
        geometry.set_n_cells(p, [size] * 3)
        hamiltonian.set_boundary_conditions(p, [1, 1, 1])
        hamiltonian.set_exchange(p, 1, [1.0])
        hamiltonian.set_dmi(p, 0, [])
        hamiltonian.set_field(p, 0, [0, 0, 1])
        mc.set_output_general(p, any=False)
        mc.set_temperature(p, T / constants.k_B)
        configuration.plus_z(p)
        simulation.start(p, simulation.METHOD_MC, n_iterations=10**8, single_shot=True)
        simulation.n_shot(p, 1000)
        seconds, series = 0, []
        for _ in range(RUNS * 100):
            start = time.perf_counter()
            simulation.n_shot(p, 5)
            seconds += time.perf_counter() - start
            s = system.get_spin_directions(p).reshape(size, size, size, 3)
            series.append([sum((s * np.roll(s, 1, axis)).sum() for axis in range(3)), np.linalg.norm(s.sum((0, 1, 2)))])
        simulation.stop(p)
    series = np.array(series)
    return seconds / RUNS * max(series.reshape(RUNS, -1, 2).mean(1).var(0, ddof=1) / series.var(0))


print(json.dumps([spirit() if name == "spirit" else spinmc(name) for name in job["peers"]]))
