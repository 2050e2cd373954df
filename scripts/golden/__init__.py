"""Golden cases, each with expected values from an independent oracle."""
