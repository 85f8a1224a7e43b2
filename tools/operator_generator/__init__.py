"""Turns the operators' declarations, src/ops/*/operators.toml, into code and documentation."""
