"""Runs in the Python that has the perception extra. The argument names a job, which prints JSON."""

import io
import json
import sys

import numpy as np
import PIL.Image
import skimage.data

import spine_lab as sl
from spine_lab.engine.model import Budget, ModelSession, open_model
from spine_lab.hardware.perception.detector import DEFAULT_MODELS, OwlDetector
from spine_lab.hardware.perception.frame import Frame, Intrinsics
from spine_lab.hardware.ros2.sensors import ask_about

DETECTOR, VISION = DEFAULT_MODELS["cpu"], "local:HuggingFaceTB/SmolVLM-256M-Instruct"
LABELS = ["person", "cup", "motorcycle", "fire extinguisher"]

FACING_NORTH = np.array([[1.0, 0, 0, 10], [0, 0, 1, 20], [0, -1, 0, 1], [0, 0, 0, 1]])
"""A level camera at (10, 20), 1 m up."""


def fetch():
    return OwlDetector(DETECTOR).name, open_model(VISION).name


def made(photograph, middle, radii, metres):
    """Give a photograph a depth image: an ellipse on its object, before a wall 9 m away."""
    height, width = photograph.shape[:2]
    v, u = np.indices((height, width))
    is_object = np.hypot((u - middle[0]) / radii[0], (v - middle[1]) / radii[1]) < 1
    depth = np.where(is_object, 1000 * metres, 9000).astype(np.uint16)
    intrinsics = Intrinsics(width, height, 600, 600, width / 2, height / 2)
    return Frame(photograph, depth, intrinsics, FACING_NORTH)


def photographs():
    """Track in three photographs. The motorcycle's depth is measured, by Middlebury."""
    left, _, disparity = skimage.data.stereo_motorcycle()
    depth = 994.978 * 0.193001 / (disparity + 31.086)
    intrinsics = Intrinsics(741, 500, 994.978, 994.978, 311.193, 254.877)
    frames = {
        "person": made(skimage.data.astronaut(), (190, 290), (150, 230), 4),
        "cup": made(skimage.data.coffee(), (292, 140), (120, 120), 1.5),
        "motorcycle": Frame(left, depth, intrinsics, FACING_NORTH),
    }
    detector = OwlDetector(DETECTOR)
    found = {name: sl.track_objects([frame], LABELS, detector) for name, frame in frames.items()}
    return {name: each.as_json() for name, each in found.items()}


def questions():
    PIL.Image.fromarray(skimage.data.stereo_motorcycle()[0]).save(file := io.BytesIO(), "JPEG")
    vision = ModelSession(open_model(VISION), Budget())
    return [
        ask_about(vision, file.getvalue(), label, "What colour is it?") for label in sys.argv[2:]
    ]


print(json.dumps(globals()[sys.argv[1]]()))
