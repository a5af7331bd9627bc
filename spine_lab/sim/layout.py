"""Where a twin keeps things, under its folder."""

WORLD_FILE = ".twin/world.json"

ADDRESS_FILE = ".twin/served"
"""While the twin is served, this holds the path of its control socket."""

RIG_COPIES = ".twin/rigs"
"""Has the twin's own copy of a rig folder of the user's, under that folder's name."""
OPENCV_STAND_IN = ".twin/opencv"
"""While the twin is served, this folder on PYTHONPATH gives OpenCV the twin's webcams."""
HOME = ".twin/home"

USER_SITE = ".local/lib/python3/site-packages"
"""Under HOME."""
