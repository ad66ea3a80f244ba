"""The only code that starts a program: where it is found, what it inherits, and how it is ended."""
