"""Twenty rounds on a GPU, upload included, beside the processor, PyTorch and flash-kmeans.

`--full` takes 10,000,000 x 128 with k=1,000, whose target on an H100 is 4 s.
"""

import harness  # isort: skip

from importlib.util import find_spec

import numpy as np

from centroidal import KMeans
from centroidal.backends.gpu.device import DeviceError
from centroidal.backends.gpu.fit import open_device
from centroidal.work import finish

ROUNDS, COLUMNS, CLUSTERS = 20, 128, 1000


def by_centroidal(points, start, device):
    model = KMeans(len(start), init=start, max_iter=ROUNDS, tol=0, device=device).fit(points)
    assert (model.device_ == "cpu") == (device == "cpu")
    return model.labels_


def by_torch(points, start):
    import torch

    rows, centers = torch.from_numpy(points).cuda(), torch.from_numpy(start).cuda()
    for _ in range(ROUNDS + 1):
        squares, parts = (centers * centers).sum(1), rows.split(1 << 17)
        labels = torch.cat([torch.addmm(squares, x, centers.T, alpha=-2).argmin(1) for x in parts])
        sizes = torch.bincount(labels, minlength=len(start))[:, None]
        means = torch.zeros_like(centers).index_add_(0, labels, rows) / sizes
        centers = torch.where(sizes > 0, means, centers)
    return labels.cpu().numpy()


def by_flash(points, start):
    import torch
    from flash_kmeans import batch_kmeans_Euclid

    rows, centers = (torch.from_numpy(array).cuda()[None] for array in (points, start))
    found = batch_kmeans_Euclid(
        rows, len(start), max_iters=ROUNDS + 1, tol=0, init_centroids=centers
    )
    return found[0][0].cpu().numpy()


def main():
    try:
        device = finish(open_device())
    except DeviceError as error:
        print(f"\n### The GPU\n\nUnmeasured: {error}.")
        return
    device.close()
    if device.is_software:
        n, k, note = (
            4000,
            128,
            "A software adapter: this checks the labels, and GPU speed is unmeasured.",
        )
    else:
        n, k, note = 10_000_000 if harness.FULL else 500_000, CLUSTERS, ""
    points = np.random.default_rng(0).standard_normal((n, COLUMNS), np.float32)
    start = points[:k].copy()
    contenders = {
        "Centroidal, processor": lambda rows: by_centroidal(rows, start, "cpu"),
        f"Centroidal, {device.name}": lambda rows: by_centroidal(rows, start, "gpu"),
    }
    peers = {"torch": ("PyTorch, float32", by_torch), "flash_kmeans": ("flash-kmeans", by_flash)}
    for module, (name, function) in peers.items():
        if find_spec(module) and not device.is_software:
            contenders[name] = lambda rows, function=function: function(rows, start)
    times = {}
    for name, function in contenders.items():
        function(points[: 8 * k])
        times[name] = harness.timed(lambda: function(points), repeats=2, budget=10)
    expected = times["Centroidal, processor"].result
    harness.table(
        f"The GPU: {n:,} x {COLUMNS}, k={k:,}, {ROUNDS} rounds",
        ["run", "time", "labels unlike the processor's"],
        (
            (name, harness.duration(seconds), f"{np.count_nonzero(labels != expected):,}")
            for name, (seconds, labels) in times.items()
        ),
        note,
    )


if __name__ == "__main__":
    main()
