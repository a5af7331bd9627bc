"""Debug two-arm robot rigs, and run robot teams, from a notebook.

>>> import spine_lab as sl
>>> rig = sl.Twin("xtrainer", scenario="D-HY2")
>>> sl.Case(rig)  # shows the operator console
>>> sl.Mission("Count the cars.", sl.FieldTwin("campus")).run()

Each name is loaded when it is first used, so that the import itself costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spine_lab.adapters.graph_file import load_graph
    from spine_lab.assembly.adoption import adopt
    from spine_lab.assembly.building import build_profile
    from spine_lab.assembly.rig import Rig
    from spine_lab.assembly.scenario import load_scenario, scenario_names
    from spine_lab.assembly.twin import Twin
    from spine_lab.debug import Status, check
    from spine_lab.engine.errors import InputError, SpineError
    from spine_lab.engine.model import Budget
    from spine_lab.profile import doctor
    from spine_lab.sim.faults import catalogue
    from spine_lab.study.missions import load_mission, mission_names, mission_trial
    from spine_lab.study.trial import trial
    from spine_lab.ui.builder import ProfileBuilder
    from spine_lab.ui.case import Case
    from spine_lab.ui.mission import FieldTwin, Mission, replay

__all__ = [
    "Budget",
    "Case",
    "FieldTwin",
    "InputError",
    "Mission",
    "ProfileBuilder",
    "Rig",
    "SpineError",
    "Status",
    "Twin",
    "adopt",
    "build_profile",
    "catalogue",
    "check",
    "doctor",
    "load_graph",
    "load_mission",
    "load_scenario",
    "mission_names",
    "mission_trial",
    "replay",
    "scenario_names",
    "trial",
]

_HOMES = {
    "Budget": "engine.model",
    "Case": "ui.case",
    "FieldTwin": "ui.mission",
    "InputError": "engine.errors",
    "Mission": "ui.mission",
    "ProfileBuilder": "ui.builder",
    "Rig": "assembly.rig",
    "SpineError": "engine.errors",
    "Status": "debug",
    "Twin": "assembly.twin",
    "adopt": "assembly.adoption",
    "build_profile": "assembly.building",
    "catalogue": "sim.faults",
    "check": "debug",
    "doctor": "profile",
    "load_graph": "adapters.graph_file",
    "load_mission": "study.missions",
    "load_scenario": "assembly.scenario",
    "mission_names": "study.missions",
    "mission_trial": "study.missions",
    "replay": "ui.mission",
    "scenario_names": "assembly.scenario",
    "trial": "study.trial",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"spine_lab has no {name!r}; it has: {', '.join(__all__)}")
    return getattr(import_module(f"spine_lab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
