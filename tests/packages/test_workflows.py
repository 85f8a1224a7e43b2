"""The GitHub Action, the release workflow, and the manual's workflows."""

import os
import re
import shutil

import pytest
import yaml
from clients import ROOT, WORKFLOWS, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def lint(folder, workflow):
    """In a project that has Foothill as a submodule, so that the action's inputs are checked."""
    for name in (".git", ".github/workflows", "third_party/foothill"):
        (folder / name).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", folder / "third_party/foothill")
    (folder / ".github/workflows/test.yml").write_text(workflow)
    assert shutil.which("shellcheck"), "actionlint would pass over the scripts"
    assert run("actionlint", cwd=folder, env=os.environ) == ""


def test_the_release_workflow(tmp_path):
    lint(tmp_path, (ROOT / ".github/workflows/release.yml").read_text())


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=range(len(WORKFLOWS)))
def test_the_manuals_workflows(tmp_path, workflow):
    lint(tmp_path, re.sub(r"OWNER/foothill@\S+", "./third_party/foothill", workflow))


def test_the_actions_steps(tmp_path):
    """actionlint reads only an action's inputs, so its steps are put in a workflow."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": ACTION["runs"]["steps"]}
    lint(tmp_path, yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"job": job}}))
