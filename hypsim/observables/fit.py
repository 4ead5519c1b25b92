"""How well a network's pair probabilities explain its edges, and predict hidden ones."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.embedding.likelihood import EXACT_UP_TO, linked, log_likelihood, sum_over_unlinked
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.results import Curve
from hypsim.transforms.hold_out import held_out_edges
from hypsim.transforms.scales import distinct_edges

_UNIFORM_PAIRS = 10**6
_FEWEST_SAMPLED = 25
_ODDS = 10 ** (np.arange(-12, 25) / 3)  # The centres of the bins of (1 − p)/p.


@attrs.frozen(kw_only=True)
class LogLikelihood(Observable):
    """Σ ln p over the edges plus Σ ln(1 − p) over the other pairs, and `.log_loss`: −that / M.

    It is exact up to 4,000 nodes. Above, the second sum is estimated without bias. It is −inf if
    a pair goes against a probability that rounds to 0 or 1.
    """

    requires = ("edges", "probabilities")

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, float]:
        total, edges = log_likelihood(network, rng), len(network.edges)
        return {"": total, "log_loss": -total / edges if edges else math.nan}


@attrs.frozen(kw_only=True)
class ConnectionProbability(Observable):
    """The share of pairs that are linked, against the model's odds against a link, (1 − p)/p.

    For `fermi` those odds are χ^β. The curve `.model` is the pairs' mean p, which the first
    follows if the model is right. Odds below 10⁻⁴ share a bin, and those above 10⁸ are left out.
    It is exact up to 4,000 nodes, and samples the unlinked pairs above. Bins that the sample
    barely reaches are then left out.
    """

    requires = ("edges", "probabilities")

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, Curve]:
        limits = 1 / (1 + _ODDS * np.sqrt(_ODDS[1] / _ODDS[0]))

        def tally(chances: Floats, stands_for: Floats) -> Floats:
            bins = np.searchsorted(-limits, -chances)
            terms = stands_for, stands_for * chances, None
            return np.array([np.bincount(bins, term, len(limits) + 1)[:-1] for term in terms])

        edges = tally(network.pair_probabilities(*network.edges.T), np.ones(len(network.edges)))
        unlinked = sum_over_unlinked(network, tally, rng)
        pairs, expected, _ = edges + unlinked
        filled = pairs > 0
        if network.nodes > EXACT_UP_TO:  # The sample holds every pair with odds below 1.
            filled &= (_ODDS < 1) | (unlinked[2] >= _FEWEST_SAMPLED)
        labels = "odds against a link, (1 − p)/p", "share of pairs linked"
        return {
            key: Curve(_ODDS[filled], links[filled] / pairs[filled], *labels)
            for key, links in {"": edges[0], "model": expected}.items()
        }


@attrs.frozen(kw_only=True)
class LinkPrediction(Observable):
    """How highly the probabilities rank the edges that `hold_out` removed, among unlinked pairs.

    `.auc` is the chance that such an edge outranks a pair that was never linked, with ties as
    halves. `.average_precision` is the area under the precision–recall curve. `.precision` is the
    share of hits among as many best guesses as there are edges to find. `.coverage` is the share
    of the removed edges that are tested, which needs both ends to be in the network still.
    It is exact up to 4,000 nodes, and samples the pairs above.
    """

    requires = ("edges", "probabilities", "hold_out")

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, float]:
        hidden = held_out_edges(network)
        coverage = {"coverage": len(hidden) / len(network.data["hold_out"])}
        edges = distinct_edges(np.concatenate([network.edges, hidden]), network.nodes)
        whole = network.replace(edges=edges)
        if not len(hidden) or len(edges) == math.comb(network.nodes, 2):
            return dict.fromkeys(["auc", "average_precision", "precision"], math.nan) | coverage
        scores, hits = np.unique(network.pair_probabilities(*hidden.T), return_counts=True)

        def ranks(chances: Floats, stands_for: Floats) -> Floats:
            """How many pairs lie below the least score, on it, between it and the next, and on."""
            place = np.searchsorted(scores, chances)
            tied = scores.take(place, mode="clip") == chances
            return np.bincount(2 * place + tied, stands_for, 2 * len(scores) + 1).astype(float)

        misses = everywhere = sum_over_unlinked(whole, ranks, rng)
        if network.nodes > EXACT_UP_TO:  # That sample holds too few unlikely pairs for the AUC.
            pairs = rng.integers(network.nodes, size=(_UNIFORM_PAIRS, 2))
            pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & ~linked(whole, pairs)]
            everywhere = ranks(network.pair_probabilities(*pairs.T), np.ones(len(pairs)))
        beaten = (np.cumsum(everywhere) - everywhere / 2)[1::2] / everywhere.sum()

        # From the best rank down, where hits and misses of one rank come in a random order.
        found = np.zeros(len(misses))
        found[1::2] = hits
        found, guesses = np.cumsum(found[::-1]), np.cumsum((found + misses)[::-1])
        return {
            "auc": np.average(beaten, weights=hits),
            "average_precision": np.average(found[1::2] / guesses[1::2], weights=hits[::-1]),
            "precision": np.interp(len(hidden), [0, *guesses], [0, *found]) / len(hidden),
        } | coverage
