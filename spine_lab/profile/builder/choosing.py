"""Chooses, of all the commands in a workspace's documents, those that start teleoperation."""

import posixpath
import re
from collections.abc import Collection, Mapping

from spine_lab.devices.drafting import ROLES, SIDES, words_of
from spine_lab.profile.builder.documents import Statement
from spine_lab.profile.builder.run_book import Step, Terminal, sections_of
from spine_lab.profile.builder.scripts import script_of
from spine_lab.profile.builder.sources import DOCUMENTS, is_prose
from spine_lab.profile.path_index import PathIndex
from spine_lab.profile.stacks import stack_claiming

SURE = 6
"""The score of a command whose name says that it teleoperates."""

_TELEOPERATES = re.compile(r"(?i)tele-?op|遥操|主从|leader.follower|master.slave|[bu]n?ilateral")
_RUNS_ARMS = {"control", "ctrl", "leader", "follower", "master", "gello", "drive", "bringup"}
_DRIVES_A_BASE = {"keyboard", "joy", "joystick", "twist"}
_SERVICES = {"launch", "start", "node", "nodes", "camera", "cameras", "driver", "server"}
_RECORDS = {"record", "collect", "collection"}
_CHORES = words_of(
    "install pip venv pytest build download upload push docker train training finetune eval "
    "evaluate infer inference policy deploy replay convert merge plot plots visualize vis view "
    "display rviz test tests check find list scan offset offsets calibrate calibration generate "
    "kill stop sleep zero motors"
)
_SIMULATED = re.compile(r"(?i)(?<![a-z])sim(?:ulat\w+)?(?![a-z])|gazebo|mujoco|isaac|仿真|fake")
_OTHER_TOPIC = re.compile(
    r"(?i)install|training|\btrain\b|evaluat|inference|calibrat|troubleshoot|develop|contribut"
    r"|安装|训练|推理|标定|校准"
)
_HOW_TO_RUN = re.compile(r"(?i)usage|\brun|start|launch|运行|启动|使用")
_ALTERNATIVE = re.compile(r"(?i)#\W*(?:or\b|alternativ|option|或)")
_SET_UP = {"config", "setup", "activate", "configure"}
_BRING_UP = re.compile(r"bring_?up[^/]*\.launch(?:\.py|\.xml)?$")
_CAN_LINK = re.compile(r"\bcan(?:\d|_[a-z]+)\b")


def name_of(step: Step) -> str:
    """Return a name for a command, from the last file in it or else its program."""
    script = script_of(step.argv)
    launched = [word for word in step.argv if word.endswith(".launch")]
    name = launched[-1] if launched else script.name if script else step.argv[0]
    name = name.rpartition(".")[2] if script and script.kind == "module" else name
    return re.sub(r"\W", "_", posixpath.basename(name).partition(".")[0])


def is_set_up(step: Step) -> bool:
    """Say whether a command prepares the computer, and then ends."""
    words = words_of(name_of(step))
    is_for_can = "can" in words and (step.script or "").endswith(".sh")
    return bool(words & _SET_UP or is_for_can) and not _TELEOPERATES.search(name_of(step))


def score(step: Step) -> float:
    """Say how surely a command teleoperates."""
    words, said = words_of(name_of(step)), " ".join(step.argv)
    if stack_claiming(step.argv):  # Of its commands, one with cameras shows more of the rig.
        return 10 + ("cameras" in said) + ("teleoperate" in said) / 2 - min(len(step.gaps), 3) * 0.6
    values = " ".join(word.partition("=")[2] for word in step.argv if len(word) < 40)
    if _TELEOPERATES.search(f"{name_of(step)} {values}"):
        return 2 if words & _DRIVES_A_BASE else SURE
    return 3 if words & _RUNS_ARMS else 2 if words & _RECORDS else 0


def all_sections(sources: Mapping[str, str], vendored: Collection[str]) -> list[list[Step]]:
    """Return the sections of the rig's own documents, and its scripts that run a known stack.

    Only if those have no command to teleoperate do the documents of vendored projects count.
    """
    paths = PathIndex(path for path in sources if not path.startswith(DOCUMENTS))

    def read(chosen: list[str]) -> list[list[Step]]:
        found = []
        for path in chosen:
            if is_prose(path) and not path.endswith(("CMakeLists.txt", "requirements.txt")):
                found += sections_of(path, sources[path], paths)
            elif path.endswith((".sh", ".bash")) and re.search("teleop|record", sources[path]):
                steps = (s for section in sections_of(path, sources[path], paths) for s in section)
                found += [[step] for step in steps if stack_claiming(step.argv)]
        return found

    own = read([path for path in sources if path not in vendored])
    if any(score(step) >= 3 for section in own for step in _runnable(section)):
        return own
    return own + read(
        [path for path in sorted(vendored) if re.search(r"(?i)(^|/)readme[^/]*$", path)]
    )


def choose(
    sections: list[list[Step]], sources: Mapping[str, str], vendored: Collection[str]
) -> tuple[list[Step], list[str]]:
    """Return the commands of the likeliest section, in their order, and the doubts about them."""
    options = [steps for section in sections if (steps := _runnable(section))]
    options = [steps for steps in options if not all(map(is_set_up, steps))]
    options.sort(key=lambda steps: -_merit(steps, vendored))
    is_weak = not options or options[0][0].file in vendored or _says_nothing(options[0])
    if is_weak and (guessed := _from_names(sources, vendored)):
        names = " and ".join(step.file for step in guessed)
        return guessed, [
            f"no document has the commands, so they were chosen by name alone: {names}"
        ]
    if not options:
        missing = (s for section in sections for s in section if s.is_missing and score(s))
        return [], [f"{step.where}: its script is not in the workspace" for step in missing]
    steps, doubts = _without_alternatives(options[0], sources)
    first = steps[0]
    if first.file in vendored:
        doubts.append(f"the commands are from {first.where}, which may be another project's")
    elif max(map(score, steps)) < SURE and not _is_about_teleoperation(first):
        doubts.append(
            f"the commands are from {first.where}, which does not say that they teleoperate"
        )
    chosen, rivals = {name_of(step) for step in steps}, dict[str, str]()
    for other in options[1:]:
        main = max(other, key=score)
        is_close = _merit(other, vendored) >= _merit(options[0], vendored) - 3
        if is_close and (name_of(main) not in chosen or stack_claiming(main.argv)):
            rivals.setdefault(" ".join(main.argv), main.where)
    rivals.pop(" ".join(steps[-1].argv), None)
    if rivals:
        doubts.append(f"other commands may be meant, as at {', '.join(list(rivals.values())[:4])}")
    for step in next(section for section in sections if first in section):
        if step.is_missing and not _is_a_chore(step):
            doubts.append(f"{step.where}: left out, as its script is not in the workspace")
    return [*_can_set_up(steps, sections, sources), *steps], doubts


def _is_about_teleoperation(step: Step) -> bool:
    headings = step.statement.headings
    return bool(_TELEOPERATES.search(" ".join(headings[1:] or headings)))


def _says_nothing(steps: list[Step]) -> bool:
    """Say whether neither their names, nor their heading, nor their document speak for them."""
    is_in_the_run_book = steps[0].file.lower().startswith(("readme", DOCUMENTS))
    return not (is_in_the_run_book or any(map(score, steps)) or _is_about_teleoperation(steps[0]))


def _is_a_chore(step: Step) -> bool:
    if stack_claiming(step.argv):
        return any(word.startswith("--policy") for word in step.argv)
    values = " ".join(w.rpartition("=")[2] for w in step.argv if not w.lower().endswith("false"))
    topic = "".join(step.statement.headings[1:][-1:])
    return bool(
        words_of(name_of(step)) & _CHORES
        or {"calibrate", "replay", "--help", "-h"}.intersection(values.split())
        or _SIMULATED.search(f"{values} {topic} {step.statement.comment}")
        or (_OTHER_TOPIC.search(topic) and not _TELEOPERATES.search(topic))
    )


def _runnable(section: list[Step]) -> list[Step]:
    return [
        step
        for step in section
        if (script_of(step.argv) or stack_claiming(step.argv) or step.argv == ["roscore"])
        and (not step.is_missing or stack_claiming(step.argv))
        and not _is_a_chore(step)
    ]


def _merit(steps: list[Step], vendored: Collection[str]) -> float:
    file, headings = steps[0].file, steps[0].statement.headings
    merit = max(map(score, steps)) + 4 * _is_about_teleoperation(steps[0])
    merit += bool(_HOW_TO_RUN.search(" ".join(headings[1:]))) - steps[0].statement.is_in_a_sentence
    if SIDES.keys() <= {_named_by(step, SIDES) for step in steps if score(step)}:
        merit += 1  # One that runs both arms shows more of the rig.
    if any(stack_claiming(step.argv) for step in steps):
        merit = max(map(score, steps)) + 5  # It needs no heading to speak for it.
    if file.startswith(DOCUMENTS):
        return merit + 20
    if file in vendored:
        return merit - 4
    return merit + (2 if file.lower().startswith("readme") else 0 if "/" in file else 1) / 2


def _without_alternatives(
    steps: list[Step], sources: Mapping[str, str]
) -> tuple[list[Step], list[str]]:
    """Keep one way to run each script, once for each arm, and nothing after teleoperation."""
    best = max(steps, key=score)
    kept: dict[object, Step] = {}
    for step in steps:
        if stack_claiming(best.argv) and step is not best and not is_set_up(step):
            continue
        if score(best) >= SURE and step is not best and not _goes_with(step, best):
            continue
        if kept and _ALTERNATIVE.match(step.statement.comment) and step is not best:
            continue
        key = name_of(step), _named_by(step, SIDES), _named_by(step, ROLES)
        if key not in kept or (kept[key].gaps and not step.gaps):
            kept[key] = step
    launched = " ".join(
        sources[s.script] for s in kept.values() if s.script and "launch" in s.argv[0]
    )
    chosen = [s for s in kept.values() if s.argv[0] != "rosrun" or s.argv[2] not in launched]
    while len(chosen) > 1 and score(best) >= SURE and score(chosen[-1]) < 3:
        chosen.pop()
    left_out = [str(step.statement.line) for step in steps if step not in chosen]
    doubt = f"{best.file}: the commands on lines {', '.join(left_out)} were skipped as alternatives"
    return chosen, [doubt] if left_out else []


def _goes_with(step: Step, main: Step) -> bool:
    """Say whether a command runs beside the one that teleoperates, and not in its place."""
    name, words = name_of(step), words_of(name_of(step))
    if words & _RECORDS or name.startswith(f"{name_of(main)}_"):
        return False
    is_a_service = step.argv[0].startswith("ros") or words & _SERVICES or is_set_up(step)
    return bool(step.statement.block == main.statement.block or is_a_service or score(step))


def _named_by(step: Step, choices: Mapping[str, set[str]]) -> str | None:
    """Return the one side, or role, that a command's arguments name."""
    values = [word.rpartition("=")[2] for word in step.argv[2:] if word[:1] != "-" or "=" in word]
    for words in (set(values), words_of(" ".join(values))):
        if len(named := [choice for choice, signs in choices.items() if signs & words]) == 1:
            return named[0]
    return None


def _can_set_up(
    steps: list[Step], sections: list[list[Step]], sources: Mapping[str, str]
) -> list[Step]:
    """Return the command, earlier in the same document, that brings up the steps' CAN links."""

    def links(step: Step) -> set[str]:
        return set(_CAN_LINK.findall(f"{step.statement.text} {sources.get(step.script or '', '')}"))

    if any(map(is_set_up, steps)):
        return []
    needed = set().union(*map(links, steps))
    earlier = [
        step
        for section in sections
        for step in section
        if step.script and step.file == steps[0].file
        if step.statement.line < steps[0].statement.line and is_set_up(step)
        if "can" in words_of(name_of(step)) and not words_of(name_of(step)) & _CHORES
    ]
    fitting = [step for step in earlier if links(step) & needed]
    return sorted(fitting, key=lambda step: -len(links(step) & needed))[:1]


def _from_names(sources: Mapping[str, str], vendored: Collection[str]) -> list[Step]:
    """Return the script whose name says most, after its bring-up and any launcher beside it."""
    scripts = [
        Step(path, Statement(1, path), ["python", path], Terminal(), path)
        for path, text in sources.items()
        if path.endswith(".py") and path not in vendored
        if "__main__" in text
        or (_TELEOPERATES.search(posixpath.basename(path)) and "\nwhile " in text)
    ]
    scripts = [step for step in scripts if not _is_a_chore(step)]
    main = max(scripts, key=lambda step: (score(step), -step.file.count("/")), default=None)
    if main is None or score(main) < 3:
        return []
    beside = (s for s in scripts if posixpath.dirname(s.file) == posixpath.dirname(main.file))
    launchers = (s for s in beside if s is not main and name_of(s).startswith("launch"))
    return [*_bring_up(sources, vendored), *launchers, main]


def _bring_up(sources: Mapping[str, str], vendored: Collection[str]) -> list[Step]:
    """Return the ROS launch file that is named for bringing the rig up, if there is only one."""
    found = [path for path in sources if path not in vendored and _BRING_UP.search(path)]
    if len(found) != 1:
        return []
    program = ["roslaunch"] if found[0].endswith(".launch") else ["ros2", "launch"]
    return [Step(found[0], Statement(1, found[0]), [*program, found[0]], Terminal(), found[0])]
