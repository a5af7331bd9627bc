"""Describes a graph for a model's prompt, in bounded text however large the graph is."""

import math
from collections import Counter
from collections.abc import Iterable

from spine_lab.adapters.graph import SemanticGraph, format_point

MAX_NODES, MAX_LINE = 120, 300


def excerpt(graph: SemanticGraph, focus: Iterable[str]) -> str:
    """Describe the nodes nearest to those in `focus`, and count the rest by label."""
    centres = [graph[name]["coords"] for name in focus if name in graph][:20] or [(0, 0)]
    names = sorted(
        graph.graph, key=lambda n: min(math.dist(graph[n]["coords"], c) for c in centres)
    )
    lines = [describe(graph, name) for name in names[:MAX_NODES]]
    if rest := Counter(graph[name]["label"] for name in names[MAX_NODES:]):
        counts = ", ".join(f"{count} {label}" for label, count in rest.most_common(20))
        lines.append(f"Not shown: {counts}"[:MAX_LINE])
    return "\n".join(lines)


def describe(graph: SemanticGraph, name: str) -> str:
    """Return one line on a node and its neighbours."""
    node, edges = graph[name], graph.graph[name]
    facts = [
        node["extras"].get("description"),
        "not there" if node.get("note", "") is None else node.get("note"),
    ]
    neighbours = ", ".join(
        f"{n} (closed: {e['closed']})" if "closed" in e else n for n, e in edges.items()
    )
    notes = "".join(f" [{fact}]" for fact in facts if fact)
    return f"{node['kind']} {name} at {format_point(node['coords'])}{notes}: {neighbours}"[
        :MAX_LINE
    ]
