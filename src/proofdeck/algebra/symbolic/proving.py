from proofdeck.algebra.problem import Problem


def prove(problem: Problem) -> str:
    return ""
