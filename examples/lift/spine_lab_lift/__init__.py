"""An example of a device that a package of its own adds to spine_lab."""
