"""Runs llama.cpp in child processes, since it and Foothill read their settings only once."""

from .child import ON_CPU, Child
from .models import FORMATS, model_file

__all__ = ["FORMATS", "ON_CPU", "Child", "model_file"]
