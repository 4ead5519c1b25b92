"""Draw docs/figures/scaling.png: `python -m tests.benchmarks.scaling`."""

from matplotlib.figure import Figure

from hypsim import save_figure
from tests.benchmarks.bench_sampling import girgs, ours, simulation

figure = Figure(figsize=(6, 4), layout="constrained")
axes = figure.subplots()
for dimension in (1, 2, 3):
    colour = f"C{dimension - 1}"
    sizes = [10**power for power in range(3, 8)]
    times = [ours(simulation(dimension, nodes=nodes), repeats=2) for nodes in sizes]
    axes.loglog(sizes, times, "o-", color=colour, label=f"hypsim, D = {dimension}")
    if all(theirs := [girgs(dimension, 3.5, nodes, 1) for nodes in sizes[1:-1]]):
        axes.loglog(
            sizes[1:-1], theirs, "s--", color=colour, mfc="white", label=f"girgs, D = {dimension}"
        )
axes.set(xlabel="nodes", ylabel="seconds on one thread")
axes.grid(alpha=0.25)
axes.legend(ncols=1, frameon=False)
save_figure(figure, "docs/figures/scaling.png", "png")
