import math

import attrs
import numpy as np
import pytest

from hypsim.embedding import likelihood
from hypsim.errors import InputError
from hypsim.kernels.fermi import Fermi
from hypsim.observables import fit
from hypsim.observables.fit import ConnectionProbability, LinkPrediction, LogLikelihood
from hypsim.processes.file import File
from hypsim.simulation import Simulation
from hypsim.transforms.embed import Embed
from hypsim.transforms.hold_out import HoldOut, held_out_edges
from tests.embedding.planted import dense, dense_log_likelihood, planted


def measure(observable, network):
    return observable.measure(network, np.random.default_rng(1))


def hide(network, fraction=0.1):
    return HoldOut(fraction=fraction).apply(network, np.random.default_rng(2))


def pairs_of(edges):
    return set(map(frozenset, edges.tolist()))


def rank_by_hand(whole, seen):
    (linked, chances), (known, _) = dense(whole), dense(seen)
    hits, misses = chances[linked & ~known], chances[~linked]
    candidates = np.concatenate([hits, misses])
    cut = np.sort(candidates)[-len(hits)]
    tied_hits = (len(hits) - (candidates > cut).sum()) * (hits == cut).sum()
    return {
        "auc": np.mean([(misses < hit).mean() + (misses == hit).mean() / 2 for hit in hits]),
        "average_precision": np.mean([(hits >= h).sum() / (candidates >= h).sum() for h in hits]),
        "precision": ((hits > cut).sum() + tied_hits / (candidates == cut).sum()) / len(hits),
        "coverage": 1.0,
    }


def test_the_log_loss_is_per_edge():
    network = planted(150, 2, 2.0)
    total = dense_log_likelihood(network)
    wanted = {"": total, "log_loss": -total / len(network.edges)}
    assert measure(LogLikelihood(), network) == pytest.approx(wanted)


def test_a_hard_threshold_is_certain_or_impossible():
    network = planted(150, 1, math.inf)
    assert measure(LogLikelihood(), network)[""] == 0
    assert measure(LogLikelihood(), hide(network))[""] == -math.inf


@pytest.mark.parametrize("beta", [3.0, math.inf], ids=["distinct", "tied"])
def test_link_prediction_matches_ranking_every_pair(beta):
    whole = planted(300, 2, 1.5)
    whole = whole.replace(model=attrs.evolve(whole.model, kernel=Fermi(beta=beta)))
    seen = hide(whole)
    assert measure(LinkPrediction(), seen) == pytest.approx(rank_by_hand(whole, seen))


def test_sampled_link_prediction_agrees_with_the_exact_one(monkeypatch):
    seen = hide(planted(800, 2, 1.5))
    exact = measure(LinkPrediction(), seen)
    for module in (fit, likelihood):
        monkeypatch.setattr(module, "EXACT_UP_TO", 0)
    monkeypatch.setattr(likelihood, "_SAMPLED_PAIRS", 0)
    assert measure(LinkPrediction(), seen) == pytest.approx(exact, abs=0.002)


def test_held_out_edges_follow_dropped_and_renumbered_nodes():
    whole = planted(150, 2, 2.0)
    seen = hide(hide(whole, 0.2), 0.25)
    assert len(seen.edges) == pytest.approx(0.6 * len(whole.edges), abs=1)
    hidden = pairs_of(whole.edges) - pairs_of(seen.edges)
    kept = np.random.default_rng(1).permutation(whole.nodes)[:100]
    part = seen.subgraph(kept)
    remaining = {pair for pair in hidden if pair <= set(kept)}
    assert pairs_of(kept[held_out_edges(part)]) == remaining
    assert measure(LinkPrediction(), part)["coverage"] == len(remaining) / len(hidden)


def test_an_embedding_predicts_nearly_as_well_as_the_truth_without_seeing_the_answers():
    seen = hide(planted(800, 2, 1.5))
    transform = Embed(dimension=2, steps=200)
    found = transform.apply(seen, np.random.default_rng(1))
    blind = transform.apply(seen.replace(data={}, node_data={}), np.random.default_rng(1))
    assert (found.positions == blind.positions).all()
    best = measure(LinkPrediction(), seen)["auc"]
    assert best - 0.04 < measure(LinkPrediction(), found)["auc"] < best


def test_link_prediction_without_hidden_edges_is_refused_before_the_run():
    with pytest.raises(InputError, match="needs hold_out"):
        Simulation(
            process=File(example="karate_club"),
            transforms=[Embed()],
            observables=[LinkPrediction()],
        )
    with pytest.raises(InputError, match="fraction: removes none"):
        hide(planted(150, 2, 2.0), 1e-6)


def test_the_connection_probability_follows_the_right_model_only():
    def worst_gap(network):
        curves = measure(ConnectionProbability(), network)
        middle = (curves[""].x > 0.1) & (curves[""].x < 30)
        half_a_bin = 10 ** (1 / 6) - 1
        assert curves["model"].y == pytest.approx(1 / (1 + curves["model"].x), rel=half_a_bin)
        return np.abs(curves[""].y / curves["model"].y - 1)[middle].max()

    network = planted(800, 2, 1.5)
    assert worst_gap(network) < 0.15
    colder = attrs.evolve(network.model, kernel=Fermi(beta=3.5))
    assert worst_gap(network.replace(model=colder)) > 0.3


def test_a_lone_edge_in_a_bin_that_the_sample_misses_is_not_a_share_of_one():
    network = planted(5000, 1, 6)
    far = (
        np.abs(np.log(network.pair_probabilities(0, np.arange(1, network.nodes)) / 1e-8)).argmin()
        + 1
    )
    network = network.replace(edges=np.vstack([network.edges, [0, far]]))
    curve = measure(ConnectionProbability(), network)[""]
    assert curve.x.max() > 1000
    assert curve.y[curve.x > 1000].max() < 0.01
