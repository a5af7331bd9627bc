"""Drafts a profile from the one command that a user types to teleoperate."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from spine_lab.engine.errors import InputError
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.command_line import CommandLine
from spine_lab.profile.secret_keys import is_a_secrets_name
from spine_lab.profile.stacks import load_stack, stack_claiming, stacks

COMMAND_FILE = "command.sh"
MAX_COMMAND = 20_000
"""Characters."""

_FINDS_SOFTWARE = ("HOME", "PYTHONPATH", "LD_LIBRARY_PATH", "CONDA_PREFIX", "VIRTUAL_ENV")


def draft_from_command(text: str, variables: Mapping[str, str], directory: Path | None) -> Draft:
    """Return the draft for a workspace whose COMMAND_FILE has some text.

    Args:
        text: The command.
        variables: The user's environment. The profile keeps those that bear on the command.
        directory: Where the user types it. None stands for the workspace.
    """
    if len(text) > MAX_COMMAND:
        raise InputError(f"the command is longer than the limit of {MAX_COMMAND:,} characters")
    line = CommandLine.parse(text, variables, directory or Path())
    if (name := stack_claiming(line.argv)) is None:
        known = ", ".join(program for stack in stacks().values() for program in stack.PROGRAMS)
        raise InputError(
            f"`{line.argv[0][:80]}` is not a command that a rig can be made from; choose from: "
            f"{known}. For other software there is `spine-lab profile build`"
        )
    stack, draft = load_stack(name), Draft({})
    fields = stack.draft(draft, line, COMMAND_FILE)
    wanted = dict.fromkeys([*stack.VARIABLES, *_FINDS_SOFTWARE, *sorted(line.referenced)])
    kept = {
        key: variables[key] for key in wanted if key in variables and not is_a_secrets_name(key)
    }
    if "PATH" in variables and shutil.which(line.argv[0], path=variables["PATH"]):
        kept["PATH"] = os.pathsep.join(dict.fromkeys(variables["PATH"].split(os.pathsep)))
    environment = {"variables": kept} | ({"directory": str(directory)} if directory else {})
    draft.put(f"software.environments.{name}", environment)
    program = {
        "stage": "teleoperation",
        "run_file": COMMAND_FILE,
        "stack": name,
        "environment": name,
    }
    draft.put("pipeline.commands.teleoperation", program | fields)
    set_here = (key for key, value in line.variables.items() if variables.get(key) != value)
    draft.put("configuration.secrets", sorted(filter(is_a_secrets_name, set_here)))
    return draft
