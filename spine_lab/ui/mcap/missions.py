"""A mission as MCAP: the map as it was learned, the robots on it, a log, and its events."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.graph_file import from_json
from spine_lab.engine.progress import progress
from spine_lab.study.recordings.mcap_writer import INFO, WARNING, McapWriter
from spine_lab.team import events

_MAP = "map"
_SPHERE_LIST, _LINE_LIST, _TEXT = 7, 5, 9
_FLOAT32 = 7
_GREY, _BLUE, _ORANGE, _RED = (0.6, 0.6, 0.6), (0.2, 0.5, 0.9), (0.9, 0.6, 0.1), (0.9, 0.2, 0.2)
_REDRAW_S, _NODES_PER_S = 1.0, 100
"""The whole map is written after a change, at most so often, and a larger one less often."""
_MAX_LABELS = 200


def write(out: McapWriter, journal: Sequence[events.Event]) -> None:
    """Write each event at its time in the mission."""
    graph, drawn_at, is_stale = SemanticGraph(), -np.inf, False
    for event in progress(journal, desc="Exporting", unit="event"):
        match event:
            case events.Began():
                graph, is_stale = from_json(event.graph), True
            case events.Learned():
                graph.apply(event.change)
                is_stale = True
            case events.Located():
                _write_robots(out, event)
        pause_s = max(_REDRAW_S, len(graph.graph) / _NODES_PER_S)
        if is_stale and (event.time >= drawn_at + pause_s or event is journal[-1]):
            _write_map(out, event.time, graph)
            drawn_at, is_stale = event.time, False
        if line := _line(event):
            out.log(event.time, *line)
        out.text(["events"], event.time, event.model_dump_json())


def _line(event: events.Event) -> tuple[str, str, int] | None:
    """Return who speaks, what is said, and its level."""
    match event:
        case events.Began():
            return "mission", event.text, INFO
        case events.Assigned():
            queue = ", ".join(str(assignment.subtask) for assignment in event.queue)
            return event.robot, f"To do: {queue or 'nothing'}", INFO
        case events.Visited():
            return event.robot, f"Reached {event.region}", INFO
        case events.Tried(result=result):
            text = f"{'Did' if result.success else 'Failed at'} {result.subtask}. {result.text}"
            return result.robot or "team", text.strip(), INFO if result.success else WARNING
        case events.Able(robot=robot):
            can = f"Can now do: {', '.join(robot.functions) or 'nothing'}"
            return robot.name, "Is lost" if event.is_lost else can, WARNING
        case events.Said():
            return event.kind, event.text, INFO
        case events.Ended():
            return "answer", event.answer.text, INFO
    return None


def _point(out: McapWriter, at: Point, kind: str = "Point", height: float = 0.0) -> Any:
    return out.make(f"geometry_msgs/{kind}", x=float(at[0]), y=float(at[1]), z=height)


def _pose(out: McapWriter, at: Point, height: float = 0.0) -> Any:
    """A journal has no headings."""
    level = out.make("geometry_msgs/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0)
    return out.make(
        "geometry_msgs/Pose", position=_point(out, at, height=height), orientation=level
    )


def _write_robots(out: McapWriter, located: events.Located) -> None:
    header, frames = out.header(located.time, _MAP), []
    for robot, position in located.positions.items():
        pose = _pose(out, position)
        stamped = out.make("geometry_msgs/PoseStamped", header=header, pose=pose)
        out.write(["robots", robot], located.time, stamped)
        shift = _point(out, position, "Vector3")
        moved = out.make("geometry_msgs/Transform", translation=shift, rotation=pose.orientation)
        frames.append(
            out.make(
                "geometry_msgs/TransformStamped",
                header=header,
                child_frame_id=robot,
                transform=moved,
            )
        )
    out.write(["tf"], located.time, out.make("tf2_msgs/TFMessage", transforms=frames))


def _write_map(out: McapWriter, time: float, graph: SemanticGraph) -> None:
    fields = [
        out.make("sensor_msgs/PointField", name=axis, offset=4 * n, datatype=_FLOAT32, count=1)
        for n, axis in enumerate("xyz")
    ]
    for kind in ("region", "object"):
        if points := [(*graph[name]["coords"], 0) for name in graph.names(kind)]:
            cloud = out.make(
                "sensor_msgs/PointCloud2",
                header=out.header(time, _MAP),
                height=1,
                width=len(points),
                fields=fields,
                is_bigendian=False,
                point_step=12,
                row_step=12 * len(points),
                data=np.array(points, "<f4").view(np.uint8).ravel(),
                is_dense=True,
            )
            out.write([_MAP, f"{kind}s"], time, cloud)
    markers = out.make("visualization_msgs/MarkerArray", markers=list(_markers(out, time, graph)))
    out.write([_MAP, "markers"], time, markers)


def _markers(out: McapWriter, time: float, graph: SemanticGraph) -> Iterator[Any]:
    def marker(
        group: str,
        shape: int,
        size: float,
        colour: Sequence[float],
        nodes: Sequence[str],
        number: int = 0,
    ) -> Any:
        places = [graph[name]["coords"] for name in nodes]
        is_text, header, nothing = shape == _TEXT, out.header(time, _MAP), np.empty(0, np.uint8)
        return out.make(
            "visualization_msgs/Marker",
            header=header,
            ns=group,
            id=number,
            type=shape,
            action=0,
            pose=_pose(out, places[0], 2 * size) if is_text else _pose(out, (0, 0)),
            scale=out.make("geometry_msgs/Vector3", x=size, y=size, z=size),
            color=out.make("std_msgs/ColorRGBA", **dict(zip("rgb", colour, strict=True)), a=1.0),
            lifetime=out.make("builtin_interfaces/Duration", sec=0, nanosec=0),
            frame_locked=False,
            points=[] if is_text else [_point(out, place) for place in places],
            colors=[],
            texture_resource="",
            texture=out.make("sensor_msgs/CompressedImage", header=header, format="", data=nothing),
            uv_coordinates=[],
            text=nodes[0] if is_text else "",
            mesh_resource="",
            mesh_file=out.make("visualization_msgs/MeshFile", filename="", data=nothing),
            mesh_use_embedded_materials=False,
        )

    edges = graph.graph.edges(data="closed")
    for group, colour, is_closed in (("connections", _GREY, False), ("closed", _RED, True)):
        ends = [end for *pair, closed in edges if bool(closed) == is_closed for end in pair]
        yield marker(group, _LINE_LIST, 0.3, colour, ends)
    yield marker("regions", _SPHERE_LIST, 1.5, _BLUE, graph.names("region"))
    yield marker("objects", _SPHERE_LIST, 1.0, _ORANGE, graph.names("object"))
    for number, name in enumerate([*graph.names("object"), *graph.names("region")][:_MAX_LABELS]):
        yield marker("names", _TEXT, 1.5, _GREY, [name], number)
