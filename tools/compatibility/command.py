"""The command's subcommands, options and exit statuses."""

import json
import re
from pathlib import Path

from .client import Client
from .facts import Facts
from .json_paths import paths_in
from .programs import Word, attempt, output

# Newer versions of CLI11 put spaces between an option's names.
_OPTION = re.compile(r"^ {2,10}(-[-\w]+(?:, *-[-\w]+)*)(?: (\S+))?( REQUIRED)?", re.MULTILINE)
_VALUES = {
    "--soc": "Ascend310P",
    "--memory": "1G",
    "--device": "cpu",
    "--devices": "2",
    "--threads": "3",
}


def collect(tree: Path, scratch: Path) -> Facts:
    facts, foothill = Facts(), tree / "bin/foothill"
    listing = re.search(r"^subcommands:\n((?: .*\n)+)", output(foothill, "--help"), re.I | re.M)
    subcommands = re.findall(r"^  (\w+)", listing[1] if listing else "", re.MULTILINE)
    for words in ([], *([name] for name in subcommands)):
        command = " ".join(["foothill", *words])
        options = _OPTION.findall(output(foothill, *words, "--help"))
        # So that a new option is a break if it is required.
        required = [names.split(",")[-1].strip() for names, _, is_needed in options if is_needed]
        facts.add(command, f"requires {' '.join(required) or 'no option'}")
        for names, value, _ in options:
            for name in re.split(", *", names):
                facts.add(f"{command} {name}", "takes a value" if value else "takes no value")
    _add_effects(facts, foothill, scratch)

    program = Client(tree, scratch).program
    statuses: dict[str, list[Word]] = {
        "the program's own 7": ["run", "--", "sh", "-c", "exit 7"],
        "the same, without --": ["run", "sh", "-c", "exit 7"],
        "a warning": ["check", "--", program],
        "a warning, with --strict": ["check", "--strict", "--", program],
        "a bad option": ["run", "--no-such-option", "--", "true"],
        "a program that cannot be run": ["run", "--", "/dev/null"],
        "a program that is not found": ["run", "--", "no-such-program"],
        "info with no error": ["info"],
        "info with an error": ["info", "--threads", "0"],
        "ops with no match": ["ops", "no-such-operator"],
    }
    for case, arguments in statuses.items():
        facts.add(f"status of {case}", attempt(foothill, *arguments).returncode)
    for path in paths_in(
        json.loads(attempt(foothill, "ops", "--json", "aclnnTake").stdout or "{}")
    ):
        facts.add(f"foothill ops --json: field {path}")
    return facts


def _add_effects(facts: Facts, foothill: Path, scratch: Path) -> None:
    """What the program's environment gains from each launcher, and from each of its options."""
    (file := scratch / "file").touch()

    def variables(*words: Word) -> set[str]:
        printed = attempt(foothill, *words, "--", "env").stdout.replace(str(file), "FILE")
        printed = printed.replace(str(foothill.resolve().parents[1]), "TREE")
        return {line.split(":")[0] for line in printed.splitlines() if "_LEDGER=" not in line}

    options = [subject.split()[1:] for subject in facts.stated if " -" in subject]
    launchers: list[list[Word]] = [["run"], ["check"], ["trace", "-o", file]]
    for launcher in launchers:
        plain = variables(*launcher)
        for name, _, value in (line.partition("=") for line in plain - {"LC_ALL=C"}):
            facts.add(f"foothill {launcher[0]}: sets {name}", value)
        for *words, option in options:
            subject = f"foothill {launcher[0]} {option}"
            if words == launcher[:1] and option not in ("-h", "--help"):
                takes_value = facts.stated[subject] == "takes a value"
                values: list[Word] = [_VALUES.get(option, file)] if takes_value else []
                for name, _, value in (
                    line.partition("=") for line in variables(*launcher, option, *values) - plain
                ):
                    facts.add(f"{subject}: sets {name}", value)
