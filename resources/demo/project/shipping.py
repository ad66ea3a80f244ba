"""What delivery costs."""


def cost(amount: float) -> float:
    return 4.9
