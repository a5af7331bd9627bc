"""Commands that find objects in a depth camera's images: live on ROS 2, or recorded."""

from contextlib import closing
from functools import cache, partial
from typing import Any

import click

import spine_lab
from spine_lab.cli import recordings, ros
from spine_lab.cli.options import PATH, POSITIVE, together
from spine_lab.cli.outcome import Command, Outcome
from spine_lab.engine.errors import choose

_detector_options = together(
    click.option("--label", multiple=True, help="What to look for. Repeat it, or use commas."),
    click.option("--detector", help="An OWL-ViT or OWLv2: a Hugging Face name, or a folder."),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        default=0.1,
        show_default=True,
        help="The least raw score of a box.",
    ),
    click.option("--max-range", type=POSITIVE, default=20.0, show_default=True, help="In metres."),
    click.option("--body-axes", is_flag=True, help="The camera's frame has x ahead, not z."),
)


@click.command(cls=Command)
@ros.team_node
@click.argument("name")
@click.option("--remap", multiple=True, metavar="FROM:=TO", help="Such as depth:=/zed/depth.")
@click.option("--frame", help="The tracks' tf frame. By default the robot's nav_target_frame.")
@click.option(
    "--rate",
    type=click.FloatRange(0.1, 30),
    default=3.0,
    show_default=True,
    help="The most frames a second.",
)
@_detector_options
def vision(**given: Any) -> None:
    """Track the mission's objects for the robot NAME, from image, depth, camera_info and tf."""
    from spine_lab.adapters.team_file import load_team
    from spine_lab.hardware.perception.detector import OwlDetector
    from spine_lab.hardware.ros2.node import Node, Ros
    from spine_lab.hardware.ros2.vision import VisionNode

    robots = {robot.name: robot for robot in load_team(given["team_file"]).robots.values()}
    robot = robots[choose(given["name"], robots, "robot")]
    where = Ros(given["python"], given["setup"], given["remap"])
    with closing(Node("detector_node", robot.namespace, where)) as node:
        VisionNode(
            node,
            robot.track_topic,
            given["frame"] or robot.nav_target_frame,
            ",".join(given["label"]).split(","),
            given["rate"],
            given["body_axes"],
        ).run(
            partial(OwlDetector, given["detector"] or None, given["threshold"]), given["max_range"]
        )


@click.command(cls=Command)
@recordings.path_argument
@_detector_options
@click.option(
    "--every", type=click.FloatRange(0), default=0.5, show_default=True, help="Seconds a frame."
)
@click.option("--frame", default="map", show_default=True, help="A bag's fixed tf frame.")
@click.option("--image", metavar="TOPIC", help="A bag's colour images, if it has several.")
@click.option("--depth", metavar="TOPIC")
@click.option("--camera-info", metavar="TOPIC")
@click.option("--picture", type=PATH, metavar="FILE", help="Also draw boxes and tracks, as a PNG.")
def objects(**given: Any) -> Outcome:
    """Find objects in an image, a folder or a bag. Exit with 1 if no frame has depth and a pose."""
    from spine_lab.hardware.perception.detector import OwlDetector

    load = cache(partial(OwlDetector, given["detector"], given["threshold"]))
    found = spine_lab.track_objects(
        given["path"],
        ",".join(given["label"]),
        lambda image, labels: load()(image, labels),  # Bad input is refused before it loads.
        every_s=given["every"],
        max_range=given["max_range"],
        frame=given["frame"],
        topics={role: given[role] for role in ("image", "depth", "camera_info") if given[role]},
        body_axes=given["body_axes"],
    )
    if given["picture"]:
        found.plot().savefig(given["picture"], format="png")
    return Outcome(found.as_json(), repr(found), bool(found.usable))
