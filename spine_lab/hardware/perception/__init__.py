"""Turns colour and depth images, with a pose, into object tracks on the map."""
