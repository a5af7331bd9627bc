"""Where a twin keeps things, under its folder."""

WORLD_FILE = ".twin/world.json"

ADDRESS_FILE = ".twin/served"
"""While the twin is served, this holds the path of its control socket."""

HOME = ".twin/home"

USER_SITE = ".local/lib/python3/site-packages"
"""Under HOME."""
