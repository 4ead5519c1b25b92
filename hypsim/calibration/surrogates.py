"""S^D networks with a given network's degree distribution, at any dimension and temperature."""

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.kernels.fermi import Fermi
from hypsim.kernels.model import Model
from hypsim.network import Network
from hypsim.sampling.sampler import sampler_for
from hypsim.spaces.sphere import Sphere

_CLASS_RATIO = 1.08
_LEAST_EXPECTED = 1.0  # Below it, the number of unseen nodes would be a wild guess.


@attrs.frozen(eq=False)
class Surrogates:
    """Nodes in classes of one expected degree, whose degrees will be distributed as given ones.

    A node's degree is a Poisson draw about its expected degree. To take the degrees as the
    expected ones would add that noise twice, so it is first removed.
    """

    expected: Floats
    """Each class's expected degree."""
    sizes: Integers

    @classmethod
    def like(cls, degrees: Integers) -> "Surrogates":
        """Fit a Poisson mixture to the positive degrees, by expectation and maximisation.

        Edge lists omit isolated nodes, so the fit infers those too.
        """
        values, counts = np.unique(degrees[degrees > 0], return_counts=True)
        steps = np.log(values[-1] / _LEAST_EXPECTED) / np.log(_CLASS_RATIO)
        expected = values[-1] / _CLASS_RATIO ** np.arange(int(steps) + 1)
        seen = -np.expm1(-expected)
        log_chance = values[:, None] * np.log(expected) - expected - np.log(seen)
        chance = np.exp(log_chance - log_chance.max(axis=1, keepdims=True))
        sizes = np.ones(len(expected))
        for _ in range(300):
            sizes *= (counts / (chance @ sizes)) @ chance
        whole = np.diff(np.round(np.cumsum(sizes / seen)), prepend=0).astype(int)
        return cls(expected[whole > 0], whole[whole > 0])

    def draw(self, dimension: int, temperature: float, rng: np.random.Generator) -> Network:
        """A network on uniform positions, at the temperature D/β."""
        nodes = int(self.sizes.sum())
        space = Sphere(dimension=dimension)
        kernel = Fermi(beta_per_dimension=1 / temperature)
        model = Model(space=space, kernel=kernel, radius=space.radius(nodes))
        kappa = np.repeat(self._latent_degrees(model), self.sizes)
        edges = sampler_for(model, space.sample(nodes, rng), kappa).edges(model, rng)
        return Network(nodes=nodes, edges=edges)

    def _latent_degrees(self, model: Model) -> Floats:
        """Each class's κ, such that it has its expected degree over all positions."""
        nodes, dimension = self.sizes.sum(), model.space.dimension
        angles = np.geomspace(1e-3 / max(model.radius, 1), np.pi, 400)
        shares = angles * np.sin(angles) ** (dimension - 1)
        shares[-1] /= 2
        products = np.linspace(-12, np.log(nodes) + 8, 80)
        linked = model.weights(angles, np.exp(products)[:, None], np.ones(1)) @ shares
        log_linked = np.log(np.maximum(linked / shares.sum(), 1e-300))
        others = self.sizes - np.eye(len(self.sizes))
        wanted = np.log(np.minimum(self.expected, 0.98 * (nodes - 1)))
        log_kappa = wanted - wanted.mean()
        for _ in range(100):
            pairs = np.exp(np.interp(log_kappa[:, None] + log_kappa, products, log_linked))
            miss = wanted - np.log(np.sum(pairs * others, axis=1))
            log_kappa += 0.7 * miss
            if np.abs(miss).max() < 0.002:
                break
        return np.exp(log_kappa)
