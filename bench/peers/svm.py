"""Times the SVM peers on tksvm's own features: svm.py JOB.json prints one JSON value."""
import json
import sys
import time

import numpy as np
from joblib import Parallel, delayed, parallel_config

job = json.load(open(sys.argv[1]))


def machine(peer, **settings):
    if peer == "scikit-learn":
        from sklearn.svm import NuSVC
    else:
        from sklearnex.svm import NuSVC
    return NuSVC(nu=job["nu"], **{"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 0, **settings})


def classes(probe, pair):
    features = np.memmap(probe["path"], "<f4", "r").reshape(-1, probe["dimension"])
    a, b = (features[slice(*job["classes"][k])] for k in pair)
    return np.vstack([a, b]), np.repeat([-1, 1], [len(a), len(b)])


def fit_all(peer, probe, pairs):
    for pair in pairs:
        try:
            machine(peer).fit(*classes(probe, pair))
        except ValueError:
            pass  # Overlapping classes can end in 0/0, which scikit-learn refuses after the work.


def seconds(peer, probe):
    """Many pairs are shared out over the cores. One pair is left to the peer's own threads."""
    pairs, cores = job["pairs"], job["cores"]
    with parallel_config(backend="loky", inner_max_num_threads=1):
        pool = Parallel(cores if len(pairs) > 1 else 1)
        pool(delayed(machine)(peer) for _ in range(4 * cores))
        start = time.perf_counter()
        shares = min(len(pairs), 16 * cores)
        pool(delayed(fit_all)(peer, probe, pairs[k::shares]) for k in range(shares))
        return time.perf_counter() - start


def converged_bias(probe, pair):
    """LIBSVM keeps its kernel in single precision, so it gets the kernel centred and scaled."""
    features, labels = classes(probe, pair)
    kernel = (features.astype(float) @ features.T.astype(float)) ** 2
    means = kernel.mean(0)
    centred = kernel - means - means[:, None] + means.mean()
    scale = 1000 / centred.diagonal().mean()
    fitted = machine("scikit-learn", kernel="precomputed", tol=1e-6).fit(scale * centred, labels)
    return scale * fitted.dual_coef_[0] @ means[fitted.support_] - fitted.intercept_[0]


if "checks" in job:
    print(json.dumps([converged_bias(job["probes"][k], pair) for k, pair in job["checks"]]))
else:
    print(json.dumps({peer: sum(seconds(peer, probe) for probe in job["probes"]) for peer in job["peers"]}))
