"""A recording's check, with its notebook display and plots."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from spine_lab.debug.judge.episodes import Measures
from spine_lab.engine.errors import InputError
from spine_lab.study.recordings import checking
from spine_lab.study.recordings.loading import load_trace
from spine_lab.study.recordings.names import listing
from spine_lab.study.recordings.trace import Trace
from spine_lab.ui.rendering import render_macro, save_page, styled

# These are imported late, as they take longer than a check with no table or plot.
if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class RecordingCheck(checking.RecordingCheck):
    """Whether a recording is `healthy`, with its `faults`, its `notes`, a `table` and plots."""

    @property
    def table(self) -> "pd.DataFrame":
        """Each joint's lag, offset, largest error and commanded travel, in each episode."""
        import pandas as pd

        tally = self._tally
        rows = [
            (tally.episodes[index], joint, *measures)
            for joint, own in tally.measures.items()
            for index, measures in own.items()
        ]
        return pd.DataFrame(rows, columns=["episode", "joint", *Measures._fields])

    def plot(self, episode: str | int | None = None) -> "Figure":
        """Draw each joint's commands and readings, by default in the episode of the first fault."""
        from spine_lab.ui.recording_plots import plot_episode

        shown = [remark.episode for remark in self.faults + self.notes] + self._tally.episodes
        name = shown[0] if episode is None else str(episode)
        if name not in self.trace.tracks:
            raise InputError(
                f"it has no episode {name[:80]!r}; it has: {listing(self.trace.tracks)}"
            )
        return plot_episode(name, self.trace.tracks[name], self._tally)

    def plot_episodes(self) -> "Figure":
        """Draw the lag, the offset and the largest error of each arm joint, episode by episode."""
        from spine_lab.ui.recording_plots import plot_measures

        return plot_measures(self._tally, self.tolerances)

    def report(self, path: str | Path) -> Path:
        """Write it, with its plots, as one HTML page."""
        return save_page(path, "page.html", title="Recording check", text="", body=self._html())

    def _repr_html_(self) -> str:
        return styled(self._html())

    def _html(self) -> str:
        from spine_lab.ui.figures import as_data_url

        figures = [self.plot()] + ([self.plot_episodes()] if len(self._tally.episodes) > 2 else [])
        faults, notes = checking.by_kind(self.faults), checking.by_kind(self.notes)
        pictures = [as_data_url(figure, dpi=85) for figure in figures]
        return render_macro("recording.check", self, faults, notes, checking.ADVICE, pictures)


def check_recording(
    recording: Trace | str | Path,
    units: str | Path | None = None,
    *,
    fps: float | None = None,
    arm: str | Mapping[str, object] | None = None,
) -> RecordingCheck:
    """Check whether a recorded arm followed its commands, and name each fault.

    Args:
        recording: A trace, or any path that `load_trace` reads.
        units: As for `load_trace`.
        fps: As for `load_trace`.
        arm: `hobby` or `industrial`, or a profile's `tolerances`. By default they are those of the
            recording's robot, and a hobby arm's if that is not known.

    Returns:
        A RecordingCheck, with `healthy`, `faults`, `notes`, `plot()` and `report(path)`.
    """
    if not isinstance(recording, Trace):
        recording = load_trace(recording, units, fps)
    elif units or fps:
        raise InputError("a trace is in radians and seconds already; give load_trace the units")
    return RecordingCheck(recording, arm)
