import environment  # noqa: F401 - importing it takes the copy
