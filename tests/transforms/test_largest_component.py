import networkx as nx
import numpy as np

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.network import Network
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.largest_component import LargestComponent


def test_it_keeps_the_largest_component_and_its_probabilities():
    network = Simulation(
        nodes=200,
        space=Sphere(dimension=2),
        degrees=Pareto(mean=2.5, exponent=2.7),
        kernel=Fermi(beta=5),
        transforms=[LargestComponent()],
    ).sample(seed=3)
    whole, kept = network.parent.to_networkx(), network.parent_nodes
    assert kept.tolist() == sorted(max(nx.connected_components(whole), key=len))
    assert 1 < network.nodes < 200
    assert nx.utils.edges_equal(kept[network.edges].tolist(), whole.subgraph(kept).edges)
    expected = network.parent.probabilities()[np.ix_(kept, kept)]
    np.testing.assert_allclose(network.probabilities(), expected, rtol=1e-12)


def test_a_tie_goes_to_the_first_node():
    def kept(network):
        return LargestComponent().apply(network, None).parent_nodes.tolist()

    assert kept(Network(nodes=5, edges=np.array([[3, 2], [4, 1]]))) == [1, 4]
    assert kept(Network(nodes=3)) == [0]
    assert kept(Network(nodes=0)) == []
