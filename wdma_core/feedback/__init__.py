"""Rules for outcomes: tool results, credit, calibration and playbooks."""
