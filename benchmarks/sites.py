"""Times sites, and checks their distances and their missions.

    python benchmarks/sites.py                     made towns of 5,000 to 40,000 nodes
    python benchmarks/sites.py map.osm map.yaml    your own files; a folder holds one site's layers

Each site runs in a process of its own. Times are CPU seconds, and memory is the process's peak.
"""

import json
import math
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pyproj
import shapely
from feature_jobs._town import write_osm
from scipy.spatial import KDTree
from shapely.geometry import shape

import spine_lab as sl
from spine_lab.adapters.graph import SemanticGraph

GEOD = pyproj.Geod(ellps="WGS84")
TEAM, MISSIONS, MISSION_M = ["jackal", "spot", "husky", "uav"], 3, 300


def source_lines(path: Path) -> Iterator[Any]:
    """Yield a file's lines as (longitude, latitude), without the product's readers."""
    if path.suffix == ".osm":
        root = ElementTree.parse(path).getroot()
        at = {n.get("id"): (float(n.get("lon")), float(n.get("lat"))) for n in root.iter("node")}
        for way in root.iter("way"):
            refs = [nd.get("ref") for nd in way.iter("nd")]
            if way.find("tag[@k='highway']") is not None and at.keys() >= set(refs):
                yield np.array([at[ref] for ref in refs])
    elif path.suffix != ".yaml":
        data = json.loads(path.read_bytes())
        crs = data.get("crs", {}).get("properties", {}).get("name", 4326)
        to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
        shapes = [shape(f["geometry"]) for f in data["features"] if f["geometry"]]
        for line in (part for part in shapely.get_parts(shapes) if part.geom_type == "LineString"):
            yield np.column_stack(to_degrees(*shapely.get_coordinates(line).T))


def worst_distance_error(graph: SemanticGraph, paths: list[Path]) -> float | None:
    """Return the worst share by which the distance between two road nodes is off the geodesic."""
    if not (lines := [line for path in paths for line in source_lines(path)]):
        return None
    degrees = np.vstack(lines)
    points = np.array([graph[name]["coords"] for name in graph.names("region")])
    gaps, nearest = KDTree(points).query(graph.demand_origin().project(degrees))
    on_road = np.flatnonzero(gaps < 0.01)
    pairs = np.random.default_rng(0).choice(on_road, (2, 5000))
    one, other = np.hstack([pairs, [on_road[:-1], on_road[1:]]])
    geodesic = GEOD.inv(*degrees[one].T, *degrees[other].T)[2]
    ours = np.hypot(*(points[nearest[one]] - points[nearest[other]]).T)
    return float(np.abs(ours[geodesic > 1] / geodesic[geodesic > 1] - 1).max())


def measure(site: Path) -> dict[str, Any]:
    """Load a site, and send a robot to three of its regions. The first gives the times."""
    paths = sorted(site.iterdir()) if site.is_dir() else [site]
    sl.Mission("Go to the boathouse.", sl.FieldTwin(sl.load_graph("marina"))).run()  # Imports.
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    graph = sl.load_graph(paths)
    row = {"regions": len(graph.names("region")), "load_s": time.process_time() - started}
    away = nx.single_source_dijkstra_path_length(
        graph.roads((), radius=0.3), graph.location, MISSION_M
    )
    goals = random.Random(0).sample(sorted(away, key=away.get)[-len(away) // 4 :], 1)
    goals += random.Random(1).sample(sorted(away), min(MISSIONS - 1, len(away)))
    twin_s, mission_s, done, in_walls = [], [], 0, 0
    for goal in goals:
        started = time.process_time()
        twin = sl.FieldTwin(graph, TEAM)
        twin_s.append(time.process_time() - started)
        mission = sl.Mission(f"Send the Jackal to {goal}.", twin).run()
        mission_s.append(time.process_time() - started - twin_s[-1])
        track = np.array(twin.field.tracks["jackal_1"])[:, 1:]
        done += mission.answer.outcome == "done" and math.dist(track[-1], graph[goal]["coords"]) < 2
        tracks = np.vstack([twin.field.tracks[f"{name}_1"] for name in TEAM[:3]])
        in_walls += int(shapely.contains_xy(graph.layout.obstacles, tracks[:, 1:]).sum())
        if len(twin_s) == 1:
            row["added_mb"] = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    row |= {"twin_s": twin_s[0], "mission_s": mission_s[0], "done": f"{done}/{len(goals)}"}
    error = worst_distance_error(graph, paths)
    return row | {"in_walls": in_walls, "distance_error": "-" if error is None else f"{error:.3%}"}


def main() -> None:
    """Print a row for each site."""
    with tempfile.TemporaryDirectory() as folder:
        if not (sites := list(map(Path, sys.argv[1:]))):
            for nodes in (5_000, 10_000, 20_000, 40_000):
                sites.append(Path(folder, f"town_{nodes}.osm"))
                write_osm(sites[-1], nodes, seed=0)
        for site in sites:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                try:
                    row = pool.apply(measure, [site])
                except sl.InputError as error:
                    row = {"refused": error}
            cells = (f"{k} {v:.2f}" if isinstance(v, float) else f"{k} {v}" for k, v in row.items())
            print(site.name, *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
