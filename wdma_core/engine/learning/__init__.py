"""Learning against the ledger: jolts, credit, lessons, playbooks and calibration."""
