"""What outcomes do to a memory: credit, confidence, calibration, salience and promotion."""
