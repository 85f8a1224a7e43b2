"""The public headers, aclnnop/*.h."""

import textwrap
from collections import defaultdict

from .declarations import Operator

# Clients include these without calling their operators, which Foothill may lack.
_ALWAYS_PRESENT = (
    "aclnn_fused_infer_attention_score.h",
    "aclnn_grouped_matmul_v3.h",
    "aclnn_recurrent_gated_delta_rule.h",
)

# Programs include each header from the folder level2 too.
_FORWARDER = '/* Generated. */\n#include "../{name}"\n'

_HEADER = """\
/* Generated from Foothill's operator declarations. */
#ifndef {guard}
#define {guard}

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {{
#endif

{declarations}
#ifdef __cplusplus
}}
#endif

#endif
"""

_OPERATOR = """\
{comment}
ACL_FUNC_VISIBILITY aclnnStatus {name}GetWorkspaceSize(
{parameters}    uint64_t* workspaceSize,
    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus {name}(
    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
"""

_MAX_WORKSPACE = """\
/* Phase 1, for a workspace that also serves the same call with any shorter lengths. */
ACL_FUNC_VISIBILITY aclnnStatus {name}GetMaxWorkspaceSize(
{parameters}    uint64_t* workspaceSize,
    aclOpExecutor** executor);
"""


def _declare(operator: Operator) -> str:
    lines = textwrap.wrap(operator.summary.replace("*/", "* /"), 94)
    return (_OPERATOR + _MAX_WORKSPACE * operator.max_workspace + "{more}").format(
        comment="/* " + "\n * ".join(lines) + " */",
        name=operator.c_name,
        parameters="".join(f"    {each.c_type} {each.name},\n" for each in operator.parameters),
        more=operator.also_declares and f"\n{operator.also_declares}",
    )


def headers(operators: list[Operator]) -> dict[str, str]:
    """The text of each, by its file's name."""
    declarations: dict[str, list[str]] = defaultdict(list, {name: [] for name in _ALWAYS_PRESENT})
    for operator in operators:
        declarations[operator.header].append(_declare(operator))
    return {
        name: _HEADER.format(
            guard=f"FOOTHILL_ACLNNOP_{name.upper().replace('.', '_')}_",
            declarations="\n".join(texts) or "/* Foothill lacks this operator. */\n",
        )
        for name, texts in declarations.items()
    } | {f"level2/{name}": _FORWARDER.format(name=name) for name in declarations}
