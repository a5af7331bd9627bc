"""Four analysts, who each read their share of an observation and change nothing."""

from spine_lab.debug.analysts import hardware, readiness, software, terminal
from spine_lab.debug.analysts.report import Cause, Evidence, Report


def analyse(evidence: Evidence) -> list[Report]:
    """Return each analyst's report."""
    return [analyst.analyse(evidence) for analyst in (hardware, software, terminal, readiness)]


def causes_in(evidence: Evidence) -> list[Cause]:
    """Return every cause that some analyst holds possible."""
    return [cause for report in analyse(evidence) for cause in report.causes]
