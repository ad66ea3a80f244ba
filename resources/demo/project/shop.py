"""What a customer pays."""


def line_total(price: float, quantity: int) -> float:
    return price * quantity


def with_tax(amount: float) -> float:
    return amount * 1.19


def discounted(amount: float, code: str) -> float:
    return amount


def shipping(amount: float) -> float:
    return 4.9
