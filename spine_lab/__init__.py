"""Debug robot rigs, and run robot teams, from a notebook.

>>> import spine_lab as sl
>>> rig = sl.Twin("xtrainer", scenario="D-HY2")
>>> sl.Case(rig)  # shows the operator console
>>> sl.Mission("Count the cars.", sl.FieldTwin("campus")).run()

Each name is loaded when it is first used, so that the import itself costs nothing.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spine_lab.adapters.constraints import Constraints, KeepOut
    from spine_lab.adapters.graph_file import load_graph
    from spine_lab.assembly.adoption import adopt, adopt_command
    from spine_lab.assembly.building import build_profile
    from spine_lab.assembly.rig import Rig
    from spine_lab.assembly.rig_folders import copy_rig, describe_model
    from spine_lab.assembly.ros.mocha import write_mocha_files
    from spine_lab.assembly.ros.team import RosTeam
    from spine_lab.assembly.scenario import Scenario, load_scenario, scenario_names
    from spine_lab.assembly.twin import Twin
    from spine_lab.debug import Status, check
    from spine_lab.engine.errors import InputError, SpineError
    from spine_lab.engine.model import Budget
    from spine_lab.profile import doctor
    from spine_lab.sim.faults import Fault, catalogue, find_fault
    from spine_lab.study.agents import Agent
    from spine_lab.study.device_contract import device_contract
    from spine_lab.study.fitting.tuning import Tuning
    from spine_lab.study.missions import load_mission, mission_names, mission_trial
    from spine_lab.study.protocol import Protocol
    from spine_lab.study.recordings.faults import apply_fault
    from spine_lab.study.recordings.loading import load_trace
    from spine_lab.study.recordings.recording import record_trace
    from spine_lab.study.results import published
    from spine_lab.study.symptoms import compare_hosts
    from spine_lab.study.tasks.environment import PickAndPlaceEnv
    from spine_lab.study.tasks.scripted import ScriptedPolicy
    from spine_lab.study.trial import trial
    from spine_lab.team.generation.description import describe
    from spine_lab.team.goals import AtOnce, Goal, Goals, If, InOrder, Objects, load_goals
    from spine_lab.team.refinement.skills import Skill
    from spine_lab.ui.builder import ProfileBuilder
    from spine_lab.ui.case import Case
    from spine_lab.ui.fault_cost import fault_cost
    from spine_lab.ui.fit import fit
    from spine_lab.ui.geojson import to_geojson
    from spine_lab.ui.lab import Lab
    from spine_lab.ui.mcap import export_mcap
    from spine_lab.ui.mission import FieldTwin, Mission, replay
    from spine_lab.ui.perception import track_objects
    from spine_lab.ui.preflight import preflight
    from spine_lab.ui.recording_check import check_recording
    from spine_lab.ui.results import Results
    from spine_lab.ui.scan import scan
    from spine_lab.ui.study import Study

__all__ = [
    "Agent",
    "AtOnce",
    "Budget",
    "Case",
    "Constraints",
    "Fault",
    "FieldTwin",
    "Goal",
    "Goals",
    "If",
    "InOrder",
    "InputError",
    "KeepOut",
    "Lab",
    "Mission",
    "Objects",
    "PickAndPlaceEnv",
    "ProfileBuilder",
    "Protocol",
    "Results",
    "Rig",
    "RosTeam",
    "Scenario",
    "ScriptedPolicy",
    "Skill",
    "SpineError",
    "Status",
    "Study",
    "Tuning",
    "Twin",
    "adopt",
    "adopt_command",
    "apply_fault",
    "build_profile",
    "catalogue",
    "check",
    "check_recording",
    "compare_hosts",
    "copy_rig",
    "describe",
    "describe_model",
    "device_contract",
    "doctor",
    "export_mcap",
    "fault_cost",
    "find_fault",
    "fit",
    "load_goals",
    "load_graph",
    "load_mission",
    "load_scenario",
    "load_trace",
    "mission_names",
    "mission_trial",
    "preflight",
    "published",
    "record_trace",
    "replay",
    "scan",
    "scenario_names",
    "to_geojson",
    "track_objects",
    "trial",
    "write_mocha_files",
]

_HOMES = {
    "Agent": "study.agents",
    "AtOnce": "team.goals",
    "Budget": "engine.model",
    "Case": "ui.case",
    "Fault": "sim.faults",
    "FieldTwin": "ui.mission",
    "Goal": "team.goals",
    "Goals": "team.goals",
    "Constraints": "adapters.constraints",
    "KeepOut": "adapters.constraints",
    "Skill": "team.refinement.skills",
    "If": "team.goals",
    "InOrder": "team.goals",
    "InputError": "engine.errors",
    "Lab": "ui.lab",
    "Mission": "ui.mission",
    "Objects": "team.goals",
    "PickAndPlaceEnv": "study.tasks.environment",
    "ProfileBuilder": "ui.builder",
    "Protocol": "study.protocol",
    "Results": "ui.results",
    "Rig": "assembly.rig",
    "RosTeam": "assembly.ros.team",
    "Scenario": "assembly.scenario",
    "ScriptedPolicy": "study.tasks.scripted",
    "SpineError": "engine.errors",
    "Status": "debug",
    "Study": "ui.study",
    "Tuning": "study.fitting.tuning",
    "Twin": "assembly.twin",
    "adopt": "assembly.adoption",
    "adopt_command": "assembly.adoption",
    "apply_fault": "study.recordings.faults",
    "build_profile": "assembly.building",
    "catalogue": "sim.faults",
    "check": "debug",
    "check_recording": "ui.recording_check",
    "compare_hosts": "study.symptoms",
    "copy_rig": "assembly.rig_folders",
    "describe": "team.generation.description",
    "describe_model": "assembly.rig_folders",
    "device_contract": "study.device_contract",
    "doctor": "profile",
    "fault_cost": "ui.fault_cost",
    "export_mcap": "ui.mcap",
    "find_fault": "sim.faults",
    "fit": "ui.fit",
    "load_goals": "team.goals",
    "load_graph": "adapters.graph_file",
    "load_mission": "study.missions",
    "load_scenario": "assembly.scenario",
    "load_trace": "study.recordings.loading",
    "mission_names": "study.missions",
    "mission_trial": "study.missions",
    "published": "study.results",
    "record_trace": "study.recordings.recording",
    "replay": "ui.mission",
    "preflight": "ui.preflight",
    "scan": "ui.scan",
    "write_mocha_files": "assembly.ros.mocha",
    "scenario_names": "assembly.scenario",
    "to_geojson": "ui.geojson",
    "track_objects": "ui.perception",
    "trial": "study.trial",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"spine_lab has no {name!r}; it has: {', '.join(__all__)}")
    return getattr(import_module(f"spine_lab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _register_displays() -> None:
    """In a notebook, show a graph as its map. Its own class is in a layer below the views."""
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        shell.display_formatter.mimebundle_formatter.for_type_by_name(
            "spine_lab.adapters.graph",
            "SemanticGraph",
            lambda graph: import_module("spine_lab.ui.missions.view").show_site(graph),
        )


_register_displays()
