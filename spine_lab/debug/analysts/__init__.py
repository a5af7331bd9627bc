"""Four analysts, who each read their share of an observation and change nothing."""

from spine_lab.debug.analysts import hardware, readiness, software, terminal
from spine_lab.debug.analysts.report import Evidence, Report


def analyse(evidence: Evidence) -> list[Report]:
    """Return each analyst's report."""
    return [analyst.analyse(evidence) for analyst in (hardware, software, terminal, readiness)]
