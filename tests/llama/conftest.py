from contextlib import ExitStack, closing

import pytest

from llama_client import Child, model_file


@pytest.fixture
def start():
    """Starts llama.cpp on a format of the model."""
    with ExitStack() as children:

        def started(format_name, settings, as_float32=False, **options):
            child = Child(model_file(format_name, as_float32), settings, **options)
            return children.enter_context(closing(child))

        yield started
