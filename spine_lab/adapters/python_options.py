"""Separates Python's own options, as in `python -u main.py`, from the program that it runs."""

import getopt
from collections.abc import Sequence


def split_options(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the options among `python`'s arguments, and the program with its own arguments.

    The program is a script or, for `-c` and `-m`, that option with its value.
    """
    for end in range(len(arguments) + 1):  # The shortest start that has the program in it.
        try:
            options, script = getopt.getopt(list(arguments[:end]), "bBdEiIOPqsSuvxW:X:c:m:")
        except getopt.GetoptError:
            continue
        names = [name for name, _ in options]
        if script:
            return names, list(arguments[end - 1 :])
        if names[-1:] in (["-c"], ["-m"]):
            return names[:-1], [*options[-1], *arguments[end:]]
    return [], list(arguments)
