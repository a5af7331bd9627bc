"""Finds plug-ins, ours and other packages', through entry points."""

import functools
from importlib.metadata import entry_points
from typing import Any

from spine_lab.engine.errors import SpineError, choose

OR_INSTALL = "or install the package that adds it"


@functools.cache
def _installed(group: str) -> dict[str, Any]:
    found = {entry.name: entry for entry in sorted(entry_points(group=group))}
    if not found:
        raise SpineError(f"no plug-in of {group} is installed; install spine_lab again with pip")
    return found


def plugin_names(group: str) -> list[str]:
    """List the plug-ins of a group, without importing any."""
    return list(_installed(group))


@functools.cache
def load_plugin(group: str, name: str, what: str) -> Any:
    """Import one plug-in.

    Raises:
        InputError: There is none of that name. The message lists those that there are.
        SpineError: Its code cannot be imported. The message names its package.
    """
    entry = _installed(group)[choose(name, _installed(group), what, OR_INSTALL)]
    try:
        return entry.load()
    except SpineError:
        raise
    except Exception as error:
        raise SpineError(
            f"the {what} {entry.name} cannot be loaded from {entry.value}: "
            f"{type(error).__name__}: {error}; repair or uninstall the package {entry.dist.name}"
        ) from error
