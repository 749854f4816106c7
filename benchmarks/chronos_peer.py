"""Chronos-Bolt small, the peer of `benchmarks.day_ahead`. It is no dependency of Coload.

Run it with a Python that has `chronos-forecasting`:  python chronos_peer.py CONTEXTS.npy OUT.npz
"""

import sys
import time
from importlib import import_module

import numpy as np

BATCH = 32


def main(contexts_path: str, out: str) -> None:
    """Save each context's next 24 hours at three quantiles, and the CPU seconds of a forecast."""
    torch, chronos = import_module("torch"), import_module("chronos")
    torch.set_num_threads(1)
    model = chronos.BaseChronosPipeline.from_pretrained("amazon/chronos-bolt-small")
    contexts = torch.from_numpy(np.load(contexts_path))
    began = time.process_time()
    quantiles = [
        model.predict_quantiles(batch, 24, [0.1, 0.5, 0.9])[0] for batch in contexts.split(BATCH)
    ]
    seconds = (time.process_time() - began) / len(contexts)
    np.savez(out, quantiles=torch.cat(quantiles).numpy(), seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
