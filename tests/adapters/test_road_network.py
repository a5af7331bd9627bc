import math
import random

import networkx as nx
import pytest

from spine_lab.adapters.road_network import RoadNetwork


@pytest.mark.parametrize("seed", range(10))
def test_distances_are_networkxs_however_poor_the_guess(seed):
    rng, roads = random.Random(seed), nx.relabel_nodes(nx.gnm_random_graph(40, 42, seed), str)
    nx.set_edge_attributes(roads, {edge: rng.uniform(0, 30) for edge in roads.edges}, "weight")
    regions, true = rng.choices(list(roads), k=12), dict(nx.all_pairs_dijkstra_path_length(roads))
    network = RoadNetwork(roads)
    found = network.distances(regions, rng.uniform(0, 100))
    for one, row in zip(regions, found, strict=True):
        assert row == pytest.approx([true[one].get(other, math.inf) for other in regions], abs=1e-6)
        assert network.connected_to(one) == set(true[one])
