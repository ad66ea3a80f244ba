"""The names of the settings' pages."""

from enum import StrEnum, auto


class SettingsPage(StrEnum):
    """In the order shown."""

    LOOP = auto()
    AGENTS = auto()
    MODELS = auto()
    STAGES = auto()
    CHECKS = auto()
    WORKTREES = auto()
    SANDBOX = auto()
    LIMITS = auto()
    SCHEDULE = auto()
    NOTICES = auto()
    SHARING = auto()
    LINKS = auto()
    CHAT = auto()
    LANGUAGE = auto()
    LICENSE = auto()
