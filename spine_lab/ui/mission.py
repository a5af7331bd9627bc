"""Mission and FieldTwin, with their notebook displays and HTML report."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spine_lab.assembly import field
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.engine.progress import progress
from spine_lab.team import events, mission
from spine_lab.team.request import Given
from spine_lab.ui import browser
from spine_lab.ui.missions.site import walls_of
from spine_lab.ui.missions.timeline import Timeline
from spine_lab.ui.rendering import render_macro, save_page

# These are imported late, so that a script or a command starts without IPython.
if TYPE_CHECKING:
    from spine_lab.study.recordings.trace import Trace
    from spine_lab.ui.arms import ArmReplay
    from spine_lab.ui.missions.console import MissionConsole
    from spine_lab.ui.missions.view import MissionView


class FieldTwin(field.FieldTwin):
    """A simulated robot team in its world. In a notebook, it displays as a map."""

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        from spine_lab.ui.missions.view import MissionView, preview

        return MissionView(preview(self), walls_of(self), is_map_only=True).bundle_for(self)


class Mission(mission.Mission):
    """A mission for a robot team, given in words or as goals.

    Call `run` to carry it out, and then read `answer`. As the last line of a notebook cell, it
    shows its console.
    """

    is_running = False
    """Whether a call of `run` is under way."""

    @cached_property
    def console(self) -> "MissionConsole":
        """Return the notebook widget, with a text box, a live map, charts and a time cursor."""
        from spine_lab.ui.missions.console import MissionConsole

        return MissionConsole(self)

    def run(self, after_each_step: Callable[[], object] = lambda: None) -> Self:
        """Run the mission to its end, and return it. A displayed console updates as it runs."""

        def follow() -> None:
            if "console" in vars(self):
                self.console.follow()
            show_time()
            after_each_step()

        self.is_running = True
        try:
            with self.showing_time() as show_time:
                return super().run(follow)
        finally:
            self.is_running = False
            if "console" in vars(self):
                self.console.refresh()

    @contextmanager
    def showing_time(self) -> Iterator[Callable[[], object]]:
        """Yield a function that shows how far a twin's clock has got, unless a console does."""
        if self.team.is_real or "console" in vars(self):
            yield lambda: None
            return
        ask, tell = self.ask, self.tell
        with progress(desc="Mission", bar_format="{desc}: {n:.0f} s simulated in {elapsed}") as bar:

            def on_a_clear_line(say: Callable[[str], Any], text: str) -> Any:
                bar.clear()
                return say(text)

            self.ask, self.tell = partial(on_a_clear_line, ask), partial(on_a_clear_line, tell)
            try:
                yield lambda: bar.update(self.makespan_s - bar.n)
            finally:
                self.ask, self.tell = ask, tell

    def start_over(self, text: Given) -> None:
        """Reuse this object for the team's next mission. After m.jsonl, it logs to m-2.jsonl."""
        if journal := self._journal and self._journal.path:
            first = vars(self).setdefault("_first_journal", journal)
            later = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
            journal = next(path for path in itertools.chain([first], later) if not path.exists())
        settings = dict(self._settings)
        settings.update(journal=journal, ask=self.ask, tell=self.tell)
        mission.Mission.__init__(self, self._goals_or(text), self.team, **settings)

    def report(self, path: str | Path) -> Path:
        """Write the mission as one HTML file that opens offline, and return its path."""
        from spine_lab.ui.missions.still import still_map

        if not self.events:
            raise InputError("there is nothing to report; run the mission first")
        timeline = Timeline(self.events, walls_of(self.team))
        state = {"value": {"mission": 0, "first": 0, "rows": timeline.rows}, "increment": {}}
        still = render_macro("still.mission", still_map(timeline))
        return save_page(
            path,
            "mission.html",
            title="Mission report",
            tables=timeline.latest,
            is_real=self.team.is_real,
            view=browser.embed("mission.js", state | {"is_in_report": True}, still),
            scripts=browser.scripts(),
        )

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        self.console.refresh()
        return self.console.widget.bundle_for(self)


def replay(journal: "str | Path | Trace") -> "MissionView | ArmReplay":
    """Return a widget that replays a mission's journal, or shows a trace on 3D arms."""
    from spine_lab.study.recordings.trace import Trace
    from spine_lab.ui.arms import ArmReplay
    from spine_lab.ui.missions.view import MissionView

    if isinstance(journal, Trace):
        return ArmReplay.of_trace(journal)
    if not (history := Journal(Path(journal), events.EVENTS).events()):
        raise InputError(f"{journal}: there is no such journal")
    if not isinstance(history[0], events.Began):
        raise InputError(f"{journal}: it lacks the start of its mission")
    return MissionView(history)
