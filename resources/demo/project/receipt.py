"""What the customer is handed."""


def footer(total: float) -> str:
    return f"Total: {total}"
