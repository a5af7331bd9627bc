"""Store what a user of a release would have on disk, for test_stored_files.py.

Run it with a plain copy of the release on the path. It refuses to replace an archive.

    mkdir /tmp/release && git archive 2fe59cc | tar -x -C /tmp/release
    PYTHONPATH=/tmp/release python tests/release/make_stored_files.py tests/release/2fe59cc

Each item is one archive. Its `reported.json` has what the release said of the files beside it.
A path in a file or a link begins with `@ROOT@`, which stands for the folder of the item.
"""

import contextlib
import io
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import nbformat

import spine_lab as sl
from spine_lab.cli import run

RELEASE = Path(sl.__file__).parents[1]
PLACEHOLDER = "@ROOT@"


def cli(line):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        code = run([*line.split(), "--json"])
    assert code in (0, 1), printed.getvalue()
    return json.loads(printed.getvalue())


def standing(folder="rig"):
    return {"status": cli(f"debug status {folder}")}


def cut(journal, after):
    """Leave a journal as a kill does: whole up to the first such event, then part of a line."""
    lines = Path(journal).read_text("utf-8").splitlines(keepends=True)
    end = next(n for n, line in enumerate(lines, 1) if json.loads(line)["event"] == after)
    Path(journal).write_text("".join(lines[:end]) + lines[end][:20], "utf-8")


def xtrainer():
    """A case that waits for a cable to be reseated. Two addresses are wrong as well."""
    assert sl.Case(sl.Twin(scenario="D-HY2", folder="rig")).start().next.kind == "step"
    return standing()


def piper():
    """A case that has made one edit, and proposes a second."""
    case = sl.Case(sl.Twin(scenario="P-SW1", seed=1, folder="rig"))
    case.start()
    assert case.after_fix(apply=True).next.kind == "edit"
    return standing()


def closed():
    """A case in which a camera was replaced and its serial corrected, and the memory of it."""
    case = sl.Case(sl.Twin(scenario="D-HY1", seed=2, folder="rig"))
    assert case.auto().closed
    case.closeout()
    return standing()


def so101():
    """A built profile, servos that have run, and a case on a broken wire and an overload."""
    rig = sl.Twin("so101", seed=3, folder="rig")
    assert sl.build_profile(rig).passed_live
    assert all(rig.state.parts[f"{side}_follower"].memory for side in ("left", "right"))
    rig.inject("broken", "left_leader_wire_4")
    rig.inject("overload", "right_follower")
    assert sl.Case(rig).start().next
    return standing()


def rover():
    """A case on a latched e-stop and a wrong node id."""
    rig = sl.Twin("rover", seed=4, folder="rig")
    rig.inject("latched", "estop")
    rig.inject("wrong_node", "drive")
    assert sl.Case(rig).start().next
    return standing()


def adopted():
    """A real rig's folder with an open case. A twin stands in for its hardware."""
    sl.Twin(scenario="P-HY1", seed=5, folder="twin")
    assert sl.Case(sl.adopt("rig", "twin/profile", "twin/workspace", twin="twin")).start().next
    return standing()


def templates():
    """A user's own copies of the vendors' profiles."""
    for name in ("piper", "xtrainer"):
        shutil.copytree(RELEASE / "hardware" / name / "profile", name)
    return {}


def missions():
    """One mission three times: finished, interrupted by its user, and killed."""
    text, robots = "Count the red cars, then inspect door 1.", ["spot", "husky", "uav"]
    finished, interrupted = (
        sl.Mission(text, sl.FieldTwin("campus", robots), journal=f"{name}.jsonl")
        for name in ("finished", "interrupted")
    )
    assert finished.run().answer.outcome == "done"
    for _ in range(20):
        interrupted.step()
    interrupted.interrupt()
    assert interrupted.run().answer.outcome == "stopped"
    cut(shutil.copyfile("finished.jsonl", "killed.jsonl"), after="tried")
    answers = {"finished": finished.answer, "interrupted": interrupted.answer}
    return {"robots": robots} | {k: answer.model_dump(mode="json") for k, answer in answers.items()}


def studies():
    """A study of rigs and one of missions: killed after one trial of two, and exported whole."""
    designs = {
        "rigs": "scenarios: [P-HY1]\nagents: [built_in, checklist]\nseed: 6\n",
        "missions": "missions: [stuck]\nagents: [built_in, rounds]\nseed: 7\n",
    }
    reported = {}
    for name, design in designs.items():
        Path(f"{name}.yaml").write_text(f"format: 1\n{design}", "utf-8")
        assert not cli(f"study {name}.yaml --out {name} --workers 1")["failed"]
        cli(f"export {name} {name}.zip")
        reported[name] = cli(f"tables {name}.zip")
        cut(f"{name}/trials.jsonl", after="trial")
    return reported


def protocol():
    """A sheet of four runs: the first is scored, and the clock of the second is running."""
    sl.Protocol.draw("study", ["P-HW1", "P-HY1"], operators=["p1", "p2"], seed=8)
    for line in ("start study 1", "stop study 1", "score study 1 --claimed --resolved 1"):
        cli(f"protocol {line}")
    cli("protocol start study 2")
    return {"sheet": cli("protocol sheet study")}


def trace():
    """A trace of a follower that is late and soft."""
    rig = sl.Twin("xtrainer", seed=9, folder="rig")
    sl.Tuning(delay_s=0.05, gain=0.6).apply(rig, "left")
    sl.record_trace(rig, seconds=3, side="left").save("trace.json")
    shutil.rmtree("rig")
    return cli("trace fit trace.json")


def course():
    """A class of four. The first student has handed in every lab, and the rest have not begun."""
    rows = ["id,name", *(f"004{n},Student {letter}" for n, letter in enumerate("ABCÉ"))]
    Path("roster.csv").write_text("\n".join(rows), "utf-8")
    first = cli("class new roster.csv class --seed 10")["students"][0]
    with contextlib.chdir(shutil.copytree(f"class/students/{first}", f"handed-in/{first}")):
        for lab in range(1, 7):
            solution = (RELEASE / "solutions" / f"lab{lab}.py").read_text("utf-8")
            if lab == 2:
                exec(solution, {})
                continue
            notebook = nbformat.read(path := next(Path().glob(f"lab-{lab}-*")), as_version=4)
            notebook.cells.append(nbformat.v4.new_code_cell(solution))
            nbformat.write(notebook, path)
    grades = cli("class grade class handed-in")["grades"]
    assert all(grade["score"] == grade["out_of"] for grade in grades[:6])
    Path("grades.csv").unlink()
    return {"grades": grades}


def pack(folder, archive):
    """Write the folder with no owner, no time and no path of this computer."""
    private = [folder.parent, RELEASE, Path.home(), Path(sys.prefix)]
    with tarfile.open(archive, "x:xz") as packed:
        for path in sorted(folder.rglob("*")):
            entry, content = tarfile.TarInfo(path.relative_to(folder).as_posix()), b""
            entry.mode = path.lstat().st_mode & 0o777
            if path.is_symlink():
                entry.type = tarfile.SYMTYPE
                entry.linkname = f"{PLACEHOLDER}/{path.readlink().relative_to(folder).as_posix()}"
            elif path.is_dir():
                entry.type = tarfile.DIRTYPE
            else:
                content = path.read_bytes().replace(bytes(folder), PLACEHOLDER.encode())
                assert not any(bytes(place) + b"/" in content for place in private), path
                entry.size = len(content)
            packed.addfile(entry, io.BytesIO(content))


def main(out):
    out.mkdir(parents=True, exist_ok=True)
    rigs = (xtrainer, piper, closed, so101, rover, adopted)
    for make in (*rigs, templates, missions, studies, protocol, trace, course):
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, make.__name__).resolve()).mkdir()
            with contextlib.chdir(folder):
                Path("reported.json").write_text(json.dumps(make(), indent=1), "utf-8")
            pack(folder, out / f"{make.__name__}.tar.xz")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
