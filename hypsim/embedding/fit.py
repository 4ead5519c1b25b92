"""Fitting the S^D model to a connected network."""

import math
import multiprocessing

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.calibration.mean_degree import solve_mu
from hypsim.embedding.ascent import BETA_RANGE, Ascent
from hypsim.embedding.evidence import Points, weigh
from hypsim.embedding.likelihood import linked
from hypsim.embedding.start import first_positions
from hypsim.errors import HypsimError, InputError
from hypsim.kernels.model import Model
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.sampling.sampler import sampler_for
from hypsim.spaces.sphere import Sphere

_LITTLE_CLUSTERING = 0.05
_WEDGES = 10_000


def fit_model(
    network: Network, space: Sphere, beta: float | None, steps: int, rng: np.random.Generator
) -> Network:
    """The network with fitted positions, latent degrees and model. Only its edges are read."""
    from tqdm import tqdm

    _check_fittable(network, space)
    # A sweep's workers share one terminal, where the sweep shows its own progress.
    hidden = True if multiprocessing.parent_process() else None
    with tqdm(desc="Embedding", total=steps, unit="step", disable=hidden, leave=False) as bar:
        ascent = Ascent.begin(network, first_positions(network, space, rng), beta, rng)
        for index in range(steps):
            ascent.step(index, steps)
            bar.update()
    _check_fit(network, ascent.points, rng)
    model, kappa = _model(ascent.points, float(network.degrees.mean()), rng)
    return network.replace(
        positions=ascent.centres,
        latent_degrees=kappa,
        node_data={key: values for key, values in network.node_data.items() if key != "radii"},
        model=model,
        parts=Parts(network.parts.given | {"space": space, "kernel": model.kernel}),
        notes=(*network.notes, *_cautions(ascent, rng)),
    )


def _check_fittable(network: Network, space: Sphere) -> None:
    nodes, least = network.nodes, space.dimension + 3
    if nodes < least:
        raise InputError(
            f"needs {least} connected nodes at dimension {space.dimension}, and the largest "
            f"component has {nodes}. Give a larger network, or lower the dimension."
        )
    if len(network.edges) == nodes * (nodes - 1) // 2:
        raise InputError(
            "every pair of nodes is linked, so all positions fit equally well. If the links have "
            "weights, keep only the strong ones."
        )


def _model(points: Points, mean_degree: float, rng: np.random.Generator) -> tuple[Model, Floats]:
    """The points' law in the usual units: a unit density of nodes, and ⟨κ⟩ = ⟨k⟩."""
    model, kappa = points.law()
    scale, radius = mean_degree / float(kappa.mean()), model.space.radius(len(kappa))
    kappa *= scale
    mu = radius**model.kappa_power / scale**2
    model = attrs.evolve(model, radius=radius, mu=mu, kappa_min=float(kappa.min()))
    # The likelihood peaks at the μ that expects as many edges as there are.
    return solve_mu(sampler_for(model, points.positions, kappa), model, mean_degree, rng)[0], kappa


def _cautions(ascent: Ascent, rng: np.random.Generator) -> list[str]:
    network, notes = ascent.network, []
    starts, neighbours = network.adjacency
    middles = rng.choice(np.flatnonzero(network.degrees > 1), _WEDGES)
    degrees = network.degrees[middles]
    one = rng.integers(degrees)
    other = (one + rng.integers(1, degrees)) % degrees
    ends = neighbours[starts[middles] + [one, other]].T.astype(np.int64, order="C")
    if linked(network, ends).mean() < _LITTLE_CLUSTERING:
        notes.append(
            "The network has few or no triangles, so it shows little sign of a geometry. The "
            "positions keep neighbours close, but β means little, and twins may be more clustered."
        )
    ratio = ascent.beta / (ascent.centres.shape[1] - 1)
    if ascent.infers_beta and not 1.05 * BETA_RANGE[0] < ratio < BETA_RANGE[1] / 1.05:
        notes.append(
            f"β/D = {ratio:.3g} is at the end of the range that is searched. The other parameters "
            "are fitted for that value."
        )
    return notes


def _check_fit(network: Network, points: Points, rng: np.random.Generator) -> None:
    """Refuse a fit that is clearly worse than giving all pairs one probability."""
    edges, pairs = len(network.edges), math.comb(network.nodes, 2)
    baseline = edges * math.log(edges / pairs) + (pairs - edges) * math.log1p(-edges / pairs)
    if not -weigh(network, points, 4.0, rng).losses().sum() > 1.05 * baseline:
        raise HypsimError(
            "The embedding did not converge: it explains the links worse than a random graph "
            "does. Give it more steps, or leave beta to be inferred."
        )
