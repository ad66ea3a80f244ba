"""Tax on a total."""


def with_tax(amount: float) -> float:
    return amount * 1.19
