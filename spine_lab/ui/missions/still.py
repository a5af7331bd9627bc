"""A still picture of a mission's map, for a report that is opened where no script may run."""

import warnings
from collections import defaultdict

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from spine_lab.ui.figures import as_data_url, show_verbatim
from spine_lab.ui.missions.tables import Tables

MAX_NAMES, MAX_IN_LEGEND = 60, 10


def still_map(tables: Tables) -> str:
    """Return the map at the mission's end, with each robot's track, as a PNG's data URL."""
    figure, latest = Figure(figsize=(9, 5), layout="constrained"), tables.latest
    axes = figure.subplots()
    axes.set(aspect="equal", xlabel="metres east", ylabel="metres north")
    buildings = [area for area in latest["area"].values() if area["kind"] == "building"]
    for areas, colour in ((buildings, "#ddd"), (latest["mission"]["keepOuts"], "#e5484d55")):
        rings = [polygon[0] for area in areas for polygon in area["polygons"]]
        axes.add_collection(PolyCollection(rings, facecolor=colour))
    roads = latest["road"].values()
    colours = ["#e5484d" if road[0] == "closed" else "#bbb" for road in roads]
    axes.add_collection(LineCollection([(r[1:3], r[3:5]) for r in roads], colors=colours))
    tracks = defaultdict(list)
    for _, table, robot, fix in tables.rows:
        if table == "fix":
            tracks[robot].append(fix[1:3] if fix else (np.nan, np.nan))
    for robot, track in tracks.items():
        axes.plot(*np.transpose(track), marker="o", markevery=[-1], label=robot)
    if 0 < len(tracks) <= MAX_IN_LEGEND:
        show_verbatim(figure.legend(loc="outside right upper"))
    regions = [node for node in latest["node"].values() if node["kind"] == "region"]
    for node in regions if len(regions) <= MAX_NAMES else ():
        axes.annotate(node.get("label", ""), node["at"], size=8, ha="center", parse_math=False)
    axes.autoscale()
    with warnings.catch_warnings(action="ignore"):  # A font may lack a letter.
        return as_data_url(figure)
