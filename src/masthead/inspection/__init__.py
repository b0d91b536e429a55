"""From voyage logs to findings: missions, coverage, hazards, risk and change."""
