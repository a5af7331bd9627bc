"""One robot's roads as a sparse matrix, so that planning stays quick on a large site."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

_NETWORKS: WeakKeyDictionary[nx.Graph, "RoadNetwork"] = WeakKeyDictionary()


class RoadNetwork:
    """The connections and the distances of a graph of roads that no longer changes."""

    def __init__(self, roads: nx.Graph) -> None:
        numbers = self._numbers = {name: number for number, name in enumerate(roads)}
        edges = [(numbers[a], numbers[b], w + 1e-9) for a, b, w in roads.edges(data="weight")]
        one, other, metres = np.reshape(edges, (-1, 3)).T
        ends = one.astype(np.int32), other.astype(np.int32)
        matrix = csr_array((metres, ends), shape=(len(numbers),) * 2)
        self._matrix = matrix + matrix.T
        self._parts = connected_components(self._matrix)[1]
        self._members: dict[int, frozenset[str]] = {}

    @staticmethod
    def of(roads: nx.Graph) -> "RoadNetwork":
        """Return the network of some roads, which is made once."""
        if roads not in _NETWORKS:
            _NETWORKS[roads] = RoadNetwork(roads)
        return _NETWORKS[roads]

    def connected_to(self, region: str) -> frozenset[str]:
        """Return the regions to which a road leads from one."""
        if (part := self._parts[self._numbers[region]]) not in self._members:
            names = list(self._numbers)
            self._members[part] = frozenset(names[n] for n in np.flatnonzero(self._parts == part))
        return self._members[part]

    def distances(self, regions: Sequence[str], likely_longest: float) -> NDArray[np.float64]:
        """Return the metres by road between each two regions: infinite where none leads.

        The search goes beyond `likely_longest` only where it must.
        """
        at, rows = np.unique([self._numbers[region] for region in regions], return_inverse=True)
        metres = dijkstra(self._matrix, indices=at, limit=likely_longest)[:, at]
        is_missed = np.isinf(metres) & (self._parts[at] == self._parts[at, None])
        while is_missed.any():
            row = is_missed.sum(axis=1).argmax()
            metres[row] = metres[:, row] = dijkstra(self._matrix, indices=at[row])[at]
            is_missed[row] = is_missed[:, row] = False
        return np.asarray(metres[np.ix_(rows, rows)])
