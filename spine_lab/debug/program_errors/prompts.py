"""Programs that want what a pipeline does not give them: an answer, a screen, or other options."""

import re

from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.debug.program_errors.probe import Probe, where
from spine_lab.devices.findings import Explanation

_QUESTION = re.compile(r"(?i)press \W?(enter|return|any key)|\[y/n\]|\(y/n\)|password.*: *$")


def waits_for_input(probe: Probe, error: ProgramError) -> Explanation | None:
    """See that it stopped at a line that reads the keyboard, or fell silent on a question."""
    name, output = probe.run.name, probe.run.output
    if "is required to read the password" in error.text or "sudo: no tty" in error.text:
        step = f"Run {name} yourself, and mark it `operator_run` in the profile's pipeline.yaml."
        return Explanation(kind="prompt", text=f"{name} waits for sudo's password", step=step)
    if error.kind == "EOFError" and error.frames:
        if not re.search(r"input|getpass|prompt|confirm", " ".join(f.code for f in error.frames)):
            return None
        question = "".join(output.partition("Traceback (most")[0].strip().splitlines()[-1:])
    elif (
        not probe.run.has_exited
        and output.rstrip().endswith(error.text)
        and _QUESTION.search(error.text)
    ):
        question = error.message
    else:
        return None
    step = (
        f"Run {name} once in a terminal, and answer it. If it asks each time, pass the option that "
        f"skips the question, or take the question out{where(error)}."
    )
    return Explanation(
        kind="prompt", text=f'{name} waits for an answer to "{question[:120]}"', step=step
    )


def no_display(probe: Probe, error: ProgramError) -> Explanation | None:
    """Recognise a GUI toolkit that has no display, or was built without windows."""
    name = probe.run.name
    if re.search(r"not implemented\. Rebuild the library with", error.text):
        pip = f"{probe.python()} -m pip"
        step = (
            f"Run `{pip} uninstall opencv-python-headless` and `{pip} install --force-reinstall "
            "opencv-python`."
        )
        return Explanation(
            kind="no_display", text="its OpenCV is the build without windows", step=step
        )
    if re.search(
        r"(?i)(could not|couldn't|cannot|can't|failed to) (connect to|open"
        r"|acquire X).{0,12}(display|X server|connection)|no \$?DISPLAY",
        error.text,
    ):
        step = (
            f"Turn off the windows of {name}, or run spine_lab on the desktop, where DISPLAY is "
            "set."
        )
        return Explanation(
            kind="no_display", text=f"{name} opens a window, and there is no display", step=step
        )
    return None


def unknown_option(probe: Probe, error: ProgramError) -> Explanation | None:
    """Recognise an argument parser's error."""
    said = (
        r"(unrecognized arguments|the following arguments are required|invalid choice"
        r"|No such option): .*"
    )
    if not (found := re.search(said, error.text)):
        return None
    step = (
        f"Correct the command of {probe.run.name}. Its `--help` lists the options of this version."
    )
    return Explanation(
        kind="wrong_option",
        text=f"its command does not fit the program ({found[0][:160]})",
        step=step,
    )
