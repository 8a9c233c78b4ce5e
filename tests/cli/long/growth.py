"""Ten times the size costs about ten times the time and memory, at most. `make test-growth`"""

import shutil

import pytest
from sizes import SHAPES, run_capped

MOST_GROWTH = 20
# Less than this cannot be told from starting up.
LEAST_SECONDS = 0.02


@pytest.mark.parametrize("name", SHAPES)
def test_cost_grows_with_size_and_no_faster(weir, name):
    usual, shape = SHAPES[name]
    costs = []
    for size in (usual, 10 * usual):
        shutil.rmtree(weir.folder / "out", ignore_errors=True)
        costs.append(run_capped(weir, shape(weir, size)))
        assert costs[-1].status == 0 and costs[-1].stdout, costs[-1].stderr
    small, large = costs
    print(f"\n{name:28}{usual:9,}", end="")
    print(*(f"{c.cpu_seconds:8.2f} s {c.peak_bytes >> 20:4} MiB" for c in costs), end=" ")
    assert large.cpu_seconds <= MOST_GROWTH * max(small.cpu_seconds, LEAST_SECONDS)
    assert large.peak_bytes <= MOST_GROWTH * small.peak_bytes
