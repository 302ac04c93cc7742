"""Tables from the ways in which a thing is written to its one name."""


def by_spelling(groups: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in groups.items() for other in others.split()}
