"""Compares one scenario's symptoms on an in-process twin and on a served twin."""

import tempfile
from pathlib import Path

import pandas as pd

from spine_lab.assembly.scenario import Scenario
from spine_lab.assembly.twin import Twin
from spine_lab.debug import Case


def compare_hosts(scenario: str | Path | Scenario, seed: int = 0) -> pd.DataFrame:
    """Test a scenario on an in-process twin and a served one, and tabulate each check's results."""
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
        one, other = (Twin(scenario=scenario, seed=seed, folder=Path(scratch, n)) for n in "ab")
        found = {"TwinHost": Case(one).start().findings}
        with other.served():
            found["LinuxHost"] = Case(other).start().findings
    table = pd.DataFrame({host: {f.id: f.status for f in found[host]} for host in found})
    table = table.fillna("not run").assign(same=table.TwinHost == table.LinuxHost)
    for host, findings in found.items():
        table[f"{host} saw"] = pd.Series({f.id: f.evidence for f in findings})
    return table
