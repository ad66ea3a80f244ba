"""Tests inside source files: a module for each language, behind `proof.inline_tests`."""
