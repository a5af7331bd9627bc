"""Rewords the engine's advice for a notebook, where there are buttons and no command line."""

_INSTEAD = {
    "end the case with `spine-lab closeout` and start another": "press Start afresh",
    "run `spine-lab profile doctor`": "call `sl.doctor` on its folder",
    "`spine-lab profile build`": "`sl.ProfileBuilder`",
    "`spine-lab rig new --command`": "`sl.adopt_command`",
    "begin with `debug start`": "press Start",
    "; without a terminal, that takes --yes": "",
    "; without a terminal, pass --yes": "",
    ", or pass --yes,": ",",
    ", which --json lists": ", which `sl.build_profile(rig).left_out` lists",
    "--yes opens it": "`sl.scan(yes=True)` opens it",
}


def for_a_notebook(text: str) -> str:
    """Return a text, or its HTML, with a button or a function in place of each command."""
    for command, instead in _INSTEAD.items():
        text = text.replace(command, instead)
    return text
