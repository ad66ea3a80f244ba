"""What is in the basket."""


def line_total(price: float, quantity: int) -> float:
    return price * quantity
