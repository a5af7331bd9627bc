"""Commands that run a study, and that read one."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import spine_lab
from spine_lab.cli.options import PATH
from spine_lab.cli.outcome import Command, Outcome

if TYPE_CHECKING:
    import pandas as pd

_results_argument = click.argument("results", type=PATH)


def records(table: "pd.DataFrame") -> Any:
    """Return a table's rows as JSON's values."""
    flat = table.reset_index()
    names = ["_".join(filter(None, n)) if isinstance(n, tuple) else n for n in flat.columns]
    return json.loads(flat.set_axis(names, axis=1).to_json(orient="records"))


@click.command(cls=Command)
@click.argument("file", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="Where trials are stored, and resumed.")
@click.option("--workers", type=click.IntRange(1, 1024), help="By default one for each core.")
@click.option("--estimate", is_flag=True, help="Say how many trials and dollars, and run nothing.")
def study(file: Path, out: Path | None, workers: int | None, estimate: bool) -> Outcome:
    """Run the trials of a study FILE that its folder does not have yet."""
    planned = spine_lab.Study.load(file)
    if estimate:
        return Outcome({"trials": len(planned), "usd": planned.estimate_usd}, repr(planned))
    click.echo(repr(planned), err=True)
    results = planned.run(out, workers=workers)
    counts = {status: results.count(status) for status in ("failed", "unanswered")}
    data = {"trials": len(results), **counts, "folder": str(results.folder)}
    errors = list(results.trials.error[results.trials.error != ""].unique()[:5])
    text = "\n".join([repr(results), *errors, f"Stored in {results.folder}"])
    data["outdated"] = outdated = len(results.outdated)
    if outdated:
        text += f", with {outdated:,} earlier trials that no longer match and are not counted"
    return Outcome(data | {"summary": records(results.summary())}, text, not any(counts.values()))


@click.command(cls=Command)
@_results_argument
@click.option("--by", multiple=True, help="A column to group by, such as subject or kinds.")
@click.option("--compare", nargs=2, metavar="A B", help="Two agents, to be compared in pairs.")
def tables(results: Path, by: tuple[str, ...], compare: tuple[str, str] | None) -> Outcome:
    """Rebuild a table from RESULTS: a study's folder, or its export."""
    from spine_lab.study.tables import format_summary

    opened = spine_lab.Results(results)
    if compare:
        pairs = opened.compare(*compare).rename_axis("score")
        return Outcome(records(pairs), pairs.round(3).to_string())
    summary = opened.summary(by)
    text = format_summary(summary).to_string() if by else repr(opened)
    return Outcome(records(summary), text)


@click.command(cls=Command)
@_results_argument
@click.argument("row", type=int)
@click.option("--keep", metavar="DIR", type=PATH, help="Keep the twin, or the journal, here.")
def replay(results: Path, row: int, keep: Path | None) -> Outcome:
    """Run one ROW of a study again, counted from 0."""
    scores = spine_lab.Results(results).replay(row, keep)
    return Outcome(scores, "\n".join(f"{name:18}{value}" for name, value in scores.items()))


COMMANDS = (study, tables, replay)
