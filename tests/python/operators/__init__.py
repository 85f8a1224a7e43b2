"""The table of operators. Every generic test runs on each entry."""

from operators import pointwise, random, renorm, scatter, scatter_nd, take

OPERATORS = {
    operator.name: operator
    for family in (pointwise, random, renorm, scatter, scatter_nd, take)
    for operator in family.ENTRIES
}
