"""What users' files and scripts hold of the checker: ids, suppressions and JSON."""

import json
import re
from pathlib import Path

from .client import Client
from .facts import Facts
from .json_paths import paths_in

# Each is tried on the client's leak.
_SUPPRESSIONS = [
    "leak",
    "*",
    "stream-race",
    "# leak",
    "leak # why",
    "version 1\nleak",
    "\ufeffversion: 1\r\nLEAK: Call= aclrtMalloc\r\n",
    "leak call=aclrtMalloc",
    "leak call=aclrt*",
    "leak call=aclrt",
    "leak call=aclrtMallo?",
    "leak function=leak",
    "leak function=other",
    "leak file=client.c",
    'leak file="compatibility/*.c"',
    "leak file=\u201cclient.c\u201d",
    "leak module=client",
    "leak module=other",
    "leak function=main call=aclrtMalloc",
    "leak function=main call=aclrtFree",
]


def collect(tree: Path, scratch: Path) -> Facts:
    facts, client = Facts(), Client(tree, scratch)

    def suppress(text: str, mode: str = "") -> dict[str, str]:
        (file := scratch / "suppressions").write_bytes(text.encode())
        return client.observe(mode, FOOTHILL_CHECK="1", FOOTHILL_CHECK_SUPPRESSIONS=file)

    def accepted(form: str) -> list[str]:
        """A refusal lists the choices. Trying each of its words keeps its wording free."""
        words = set(re.findall(r"[a-z][a-z-]+", suppress(form.format("?"))["stderr"]))
        return [word for word in words if suppress(form.format(word), "start")["status"] == "0"]

    for name in accepted("{}"):
        facts.add(f"id {name}")
    for name in accepted("leak {}=x"):
        facts.add(f"condition {name}")
    for text in _SUPPRESSIONS:
        seen = suppress(text)
        outcome = "refused" if seen["status"] != "0" else "shown" if seen["findings"] else "hidden"
        facts.add(f"suppression {json.dumps(text)}", outcome)

    (findings := scratch / "findings.jsonl").touch()
    client.observe("overrun", FOOTHILL_CHECK="1", FOOTHILL_CHECK_JSON=findings)
    for finding in map(json.loads, findings.read_text().splitlines()):
        for path in paths_in(finding):
            facts.add(f"JSON field {path}")
        if finding["type"] == "repeats":
            facts.add("JSON of repeats: count", finding.get("count"))
            continue
        for key in ("version", "type", "level"):
            facts.add(f"JSON of {finding.get('id')}: {key}", finding.get(key))
    return facts
