"""Describes an installed tree's interface as facts, and compares them with the recorded ones."""
