"""Lets `python -m spine_lab` stand for `spine-lab`."""

from spine_lab.cli import main

main()
