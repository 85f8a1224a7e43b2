"""The shape of a JSON value."""


def paths_in(value: object, prefix: str = "") -> set[str]:
    """Such as `.calls[].stack`, for every key at any depth."""
    if isinstance(value, list):
        return set().union(*(paths_in(each, prefix + "[]") for each in value))
    if isinstance(value, dict):
        members = {f"{prefix}.{key}": each for key, each in value.items()}
        return set(members).union(*(paths_in(each, path) for path, each in members.items()))
    return set()
