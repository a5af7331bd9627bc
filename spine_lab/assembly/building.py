"""Builds a rig's profile: drafts it, has it confirmed, tests it on the rig, and seals it."""

import difflib
import json
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.adapters.connection import Connectable, Connection
from spine_lab.assembly.dry_run import dry_run, learn_rest
from spine_lab.debug import Status, known_good
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.secrets import Secrets
from spine_lab.debug.verify.cycle import observe
from spine_lab.engine import files
from spine_lab.engine.errors import choose
from spine_lab.engine.lock import locked
from spine_lab.engine.model import Budget, ModelChoice, ModelSession, Usage, open_model
from spine_lab.engine.progress import working
from spine_lab.profile import Bindings, doctor, evidence, load_bindings, load_profile, save_bindings
from spine_lab.profile.builder import panel, summary
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.builder.first_pass import cited_without_secrets, first_draft, without_secrets
from spine_lab.profile.builder.sources import read_sources
from spine_lab.profile.doctor import problems_of
from spine_lab.profile.profile import CATEGORIES, MANIFEST, fingerprint

QUESTIONS = {
    "pipeline": "Are these the commands that start teleoperation?",
    "interfaces": "Are these the rig's devices?",
    "components": "Is this how the parts are wired, and what the rig must do?",
}
"""What the operator confirms, by category."""

LIVE_PASS = "live_pass.json"

MAX_LISTED = 25
"""Of the devices that are left out. `Build.left_out` and `--json` have them all."""

_NOTHING_FOUND = {
    "pipeline.commands": "no document has the commands that start the rig; add one that does",
    "interfaces.interfaces": "no device was found that an installed driver fits",
}
_UNLEARNED = "your {}.yaml was kept; copy any new `ready` or `preview` from the diff into it"


@dataclass
class Build:
    """How a build went. With no problems, the profile is sealed."""

    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """The devices that the files show but that were not drafted, each with its file and line."""
    kept: list[str] = field(default_factory=list)
    """The categories that stayed as they were, being confirmed or edited by hand."""
    diff: str = ""
    """From the profile that was there to the new draft, kept categories included."""
    passed_live: bool = False
    usage: Usage = field(default_factory=Usage)

    @property
    def headline(self) -> str:
        """One sentence on how it went."""
        if self.problems:
            return "The profile is not ready."
        if self.passed_live:
            return "The profile is ready, and passed a test on the rig."
        return "The profile is ready, but was not tested on the rig."

    def __repr__(self) -> str:
        lines = [self.headline, *(f"  {problem}" for problem in self.problems)]
        lines += [f"  Please check: {doubt}" for doubt in self.doubts]
        lines += _listed(self.left_out)
        if self.kept:
            lines.append(f"Kept as they were: {', '.join(self.kept)}.")
        return "\n".join([self.diff, *lines]).strip()


def _listed(left_out: list[str]) -> list[str]:
    lines = [f"  {device}" for device in left_out[:MAX_LISTED]]
    if more := left_out[MAX_LISTED:]:
        lines.append(f"  and {len(more)} more, which --json lists")
    return ["Left out, and so not checked:", *lines] if lines else []


def build_profile(
    rig: Connectable,
    documents: Iterable[str | Path] = (),
    *,
    model: ModelChoice | None = None,
    budget: Budget | None = None,
    live: bool = True,
    take: Sequence[str] = (),
    confirm: Callable[[str], bool] | None = None,
) -> Build:
    """Build or rebuild the profile of a rig whose software works.

    Args:
        rig: A Twin or a Rig.
        documents: Markdown, text or PDF files from outside the workspace, and set-up facts.
        model: A language model that adds to the first draft. By default none is used.
        budget: The limits on the model's tokens and rounds.
        live: Whether to scan and run the rig. With False, only files are read.
        take: In a rebuild, the files to replace even if confirmed, such as `pipeline` or `all`.
        confirm: A function that answers each yes-or-no question. By default the rig's operator
            confirms the draft, and guesses are left out.

    Returns:
        The result, with `problems`, `doubts`, `left_out` and `passed_live`.
    """
    taken = {choose(name, [*CATEGORIES, "all"], "category") for name in take}
    model_session = ModelSession(open_model(model), budget or Budget()) if model else None
    with locked(rig.folder), ExitStack() as stack:
        connection = stack.enter_context(rig.connect())
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spine-lab-")))
        workspace = connection.host.workspace
        sources = read_sources(workspace, map(Path, documents))
        draft = first_draft(sources, workspace, connection.host if live else None, confirm)
        with working("Hiding the secrets"):
            readable = without_secrets(sources) if model_session else cited_without_secrets(draft)
        if model_session:
            with working("Asking the model"):
                panel.improve(draft, model_session, readable)
        job = _Job(rig.folder, scratch / "profile", draft, readable, taken, live)
        build = job.run(connection, confirm or connection.operator.confirm)
    build.usage = model_session.usage if model_session else Usage()
    return build


class _Job:
    """One build, in a scratch folder. A profile that was there is replaced only by a sealed one."""

    def __init__(
        self,
        rig_folder: Path,
        scratch: Path,
        draft: Draft,
        readable: dict[str, str],
        taken: set[str],
        live: bool,
    ) -> None:
        self._rig_folder, self._final, self._scratch = rig_folder, rig_folder / "profile", scratch
        self._draft, self._readable, self._live = draft, readable, live
        # An offline draft knows less than a profile that was tested on the rig.
        was_tested = not live and (self._final / LIVE_PASS).exists()
        self._record = evidence.load_record(self._final)
        paths = {name: self._final / f"{name}.yaml" for name in CATEGORIES}
        self._old = {name: files.read_text(path) for name, path in paths.items() if path.exists()}
        self._kept = [
            name
            for name, text in self._old.items()
            if taken.isdisjoint({name, "all"})
            and (
                was_tested
                or name in self._record.confirmed
                or self._record.drafted.get(name) != fingerprint(text)
            )
        ]
        self._confirmed = [name for name in self._record.confirmed if name in self._kept]

    def run(self, rig: Connection, confirm: Callable[[str], bool]) -> Build:
        draft, live = self._draft, self._live
        build = Build(doubts=draft.doubts, left_out=draft.left_out, kept=self._kept)
        build.problems = self._lacking() or self._write() or self._confirm(confirm, "pipeline")
        if live and not build.problems:
            profile = load_profile(self._scratch)
            if not rig.operator.confirm(profile.safety.before_motion):
                build.problems = [
                    "the operator did not allow motion; without a terminal, pass --yes"
                ]
            elif list(profile.pipeline.commands) == list(self._draft.get("pipeline.commands")):
                dry_run(self._draft, profile, rig)
        for name in QUESTIONS:
            build.problems = build.problems or self._write() or self._confirm(confirm, name)
        if live and not build.problems:
            build.problems = self._test_on_the_rig(rig)
            build.passed_live = not build.problems
        if live and self._record.drafted and not (self._final / LIVE_PASS).exists():
            build.doubts += [
                _UNLEARNED.format(n) for n in ("pipeline", "components") if n in self._kept
            ]
        if not build.passed_live:  # A live run would still change them, so they are not settled.
            self._confirmed = [name for name in self._confirmed if name in self._kept]
        self._write()
        build.diff = "".join(line for name in self._old for line in self._diff(name))
        build.problems = [p.replace(str(self._scratch), "profile") for p in build.problems]
        self._keep(build, rig.host.workspace)
        return build

    def _text(self, name: str) -> str:
        return self._old[name] if name in self._kept else self._draft.text(name)

    def _diff(self, name: str) -> Iterable[str]:
        old, new = (
            text.splitlines(keepends=True) for text in (self._old[name], self._draft.text(name))
        )
        return difflib.unified_diff(old, new, f"profile/{name}.yaml", "the new draft", n=1)

    def _lacking(self) -> list[str]:
        return [
            problem
            for path, problem in _NOTHING_FOUND.items()
            if path.partition(".")[0] not in self._kept and not self._draft.get(path)
        ]

    def _question(self, name: str) -> str:
        profile = load_profile(self._scratch)
        if name == "pipeline":
            lines = list(summary.commands(profile))
            lines += [f"Please check: {doubt}" for doubt in self._draft.doubts]
        elif name == "interfaces":
            lines = [*summary.devices(profile, self._bindings()), *_listed(self._draft.left_out)]
        else:
            lines = list(summary.wiring(profile))
        return "\n".join([*lines, "", QUESTIONS[name]])

    def _confirm(self, confirm: Callable[[str], bool], name: str) -> list[str]:
        if name in self._confirmed or confirm(self._question(name)):
            self._confirmed = list(dict.fromkeys([*self._confirmed, name]))
            return []
        return [f"{name}.yaml was not confirmed; edit it, or pass --yes, and build again"]

    def _write(self) -> list[str]:
        """Write the profile as it stands, and return the doctor's problems with it."""
        for name in CATEGORIES:
            files.write_text(self._scratch / f"{name}.yaml", self._text(name))
        old_texts = evidence.cited_texts(self._final)
        old = [c for c in self._record.citations if c.about.partition(".")[0] in self._kept]
        new = [c for c in self._draft.citations if c.about.partition(".")[0] not in self._kept]
        texts = {c.file: old_texts[c.file] for c in old if c.file in old_texts}
        texts |= {c.file: self._readable[c.file] for c in new}
        drafted = {n: fingerprint(self._text(n)) for n in CATEGORIES if n not in self._kept}
        record = evidence.Record(
            citations=[c for c in (*old, *new) if not c.flaw(texts)],
            confirmed=self._confirmed,
            drafted=self._record.drafted | drafted,
        )
        files.save(self._scratch / evidence.FILE, record, "Written by `spine-lab profile build`.")
        files.write_text(
            self._scratch / evidence.SOURCES,
            evidence.Sources(texts=texts).model_dump_json(indent=1),
        )
        return problems_of(self._scratch)

    def _test_on_the_rig(self, rig: Connection) -> list[str]:
        profile = load_profile(self._scratch)
        context = CheckContext(rig.host, profile, self._bindings(), {})
        secrets = Secrets(self._rig_folder, rig.host.workspace, profile)
        observed = observe(context, rig.operator, "", secrets)
        if observed.passed:
            files.write_text(
                self._scratch / LIVE_PASS,
                json.dumps({"format": 1, **observed.model_dump(mode="json")}),
            )
            save_bindings(self._rig_folder, context.bindings)
            learn_rest(self._draft, context, rig, observed.traces)
        blockers = Status.of(observed, None).blockers
        return [
            f"the test on the rig failed: {blocker.id}: {blocker.evidence}" for blocker in blockers
        ]

    def _bindings(self) -> Bindings:
        """Return where the working software says that each part is, over where it was last seen."""
        seen = load_bindings(self._rig_folder)
        return seen | {
            part: seen.get(part, {}) | said for part, said in self._draft.bindings.items()
        }

    def _keep(self, build: Build, workspace: Workspace) -> None:
        was_sealed = (self._final / MANIFEST).exists()
        if not build.problems:
            doctor(self._scratch)
            if not build.passed_live:  # What was seen to work outranks what the files now say.
                seen = load_bindings(self._rig_folder) if was_sealed else {}
                save_bindings(self._rig_folder, self._bindings() | seen)
                if any(self._text(name) != self._old.get(name) for name in CATEGORIES):
                    (self._final / LIVE_PASS).unlink(missing_ok=True)
            if build.passed_live or not (self._rig_folder / known_good.FILE).exists():
                known_good.record_known_good(
                    self._rig_folder, workspace, load_profile(self._scratch)
                )
        if not (build.problems and was_sealed):
            for path in sorted(self._scratch.iterdir(), key=lambda path: path.name == MANIFEST):
                files.write_text(self._final / path.name, path.read_bytes().decode())
