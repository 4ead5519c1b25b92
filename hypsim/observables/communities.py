"""Observables of the communities (Désy et al., section IV)."""

import attrs
import numpy as np

from hypsim.component import number
from hypsim.errors import InputError
from hypsim.network import Network
from hypsim.observables.blocks import BlockObservable, Blocks
from hypsim.results import Matrix

_MOST_ROWS = 5000
_DENSE_UP_TO = 300


@attrs.frozen(kw_only=True)
class BlockMatrix(BlockObservable):
    """B_uv: the share of the inter-community edges that join u and v (Eq. 32).

    Its diagonal is 0. With no edges between communities, all of it is.

    counts: give the numbers of edges instead, with those inside each community on the diagonal.
    """

    counts: bool = False

    def measure(self, network: Network, rng: np.random.Generator) -> Matrix:
        if (rows := len(self.communities(network)[0])) > _MOST_ROWS:
            raise InputError(
                f"a matrix is kept for at most {_MOST_ROWS:,} communities, not {rows:,}. Use "
                "coarser labels, or observables such as block_entropy, which need no matrix.",
                "labels",
            )
        blocks = self.blocks(network)
        if self.counts:
            return Matrix(blocks.matrix(blocks.between) + np.diag(blocks.within), blocks.labels)
        return Matrix(blocks.matrix(blocks.shares), blocks.labels)


@attrs.frozen(kw_only=True)
class InterCommunityEdges(BlockObservable):
    """m: the number of edges whose ends are in different communities."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        return float(self.blocks(network).between.sum())


@attrs.frozen(kw_only=True)
class StableRank(BlockObservable):
    """The block matrix's stable rank over its order: Σ s_i² / (n s_1²) (Eq. 34), or 0 if m = 0."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        blocks = self.blocks(network)
        if not len(blocks.between):
            return 0.0
        return (
            2
            * float(np.sum(blocks.shares**2))
            / _largest_eigenvalue(blocks) ** 2
            / len(blocks.labels)
        )


def _largest_eigenvalue(blocks: Blocks) -> float:
    """B is symmetric and not negative, so this is its largest singular value too."""
    order = len(blocks.labels)
    if order <= _DENSE_UP_TO:
        return np.linalg.eigvalsh(blocks.matrix(blocks.shares))[-1]
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import eigsh

    upper = csr_array((blocks.shares, tuple(blocks.pairs)), (order, order))
    return eigsh(
        upper + upper.T, 1, which="LA", v0=np.ones(order), tol=1e-8, return_eigenvectors=False
    )[0]


@attrs.frozen(kw_only=True)
class BlockEntropy(BlockObservable):
    """−Σ B_uv log₂ B_uv over the pairs u < v, in bits (Eq. 35), or 0 if m = 0."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        shares = self.blocks(network).shares
        shares = shares[shares > 0]
        return abs(float(np.sum(shares * np.log2(shares))))


@attrs.frozen(kw_only=True)
class CommunityDegree(BlockObservable):
    """How many others a community is related to, on average (Eqs. 36 to 38).

    threshold: two are related if they have more than this many edges. By default it is 1.
    disparity: α, to use the disparity filter instead. Two are related if (1 − s)^(k−1) < α for
        either, where s is the pair's share of its edges to others. From probabilities k is n − 1,
        and from edges it is the number of others that it has edges to.
    """

    threshold: float | None = attrs.field(default=None, validator=number(at_least=0))
    disparity: float | None = attrs.field(default=None, validator=number(above=0, below=1))

    def __attrs_post_init__(self) -> None:
        if self.threshold is not None and self.disparity is not None:
            raise InputError("give threshold or disparity, not both.")

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        blocks = self.blocks(network)
        count, edges = len(blocks.labels), blocks.between
        if self.disparity is None:
            related = edges > (1.0 if self.threshold is None else self.threshold)
        else:
            linked = blocks.by_community(np.ones(len(edges)))[blocks.pairs]
            others = linked if self.source == "edges" else count - 1
            shares = edges / blocks.by_community(edges)[blocks.pairs]
            related = np.min((1 - shares) ** (others - 1), axis=0) < self.disparity
        return 2 * int(related.sum()) / max(count, 1)


@attrs.frozen(kw_only=True)
class Mixing(BlockObservable):
    """The share of all edges that join different communities, or 0 with no edges."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        blocks = self.blocks(network)
        between = float(blocks.between.sum())
        return between and between / (between + blocks.within.sum())


@attrs.frozen(kw_only=True)
class Modularity(BlockObservable):
    """Q = Σ_u [e_u/M − (d_u/2M)²], or 0 with no edges.

    Of the M edges, e_u lie inside community u, whose nodes' degrees total d_u.
    """

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        blocks = self.blocks(network)
        degrees = 2 * blocks.within + blocks.by_community(blocks.between)
        ends = float(degrees.sum())
        return ends and 2 * blocks.within.sum() / ends - np.sum((degrees / ends) ** 2)
