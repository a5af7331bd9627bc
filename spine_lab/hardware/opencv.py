"""OpenCV, which is an extra."""

from typing import Any

from spine_lab.engine.errors import HostError


def load_opencv() -> Any:
    """Return the cv2 module, or say how to install it."""
    try:
        import cv2
    except ImportError:
        raise HostError("OpenCV is missing; run: pip install opencv-python-headless") from None
    return cv2
