"""Where tools keep their things, by the person's variables. Tables name such places as `$CARGO_HOME/bin`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template

from kanban_desktop.process import environment
from kanban_desktop.process.bubblewrap import real_path

# In order, since one may build on another.
_DEFAULTS = {
    "XDG_CACHE_HOME": "$HOME/.cache",
    "XDG_CONFIG_HOME": "$HOME/.config",
    "XDG_DATA_HOME": "$HOME/.local/share",
    "XDG_STATE_HOME": "$HOME/.local/state",
    "ASDF_DATA_DIR": "$HOME/.asdf",
    "CARGO_HOME": "$HOME/.cargo",
    "CLAUDE_CONFIG_DIR": "$HOME/.claude",
    "CODEX_HOME": "$HOME/.codex",
    "COPILOT_CACHE_HOME": "$XDG_CACHE_HOME/copilot",
    "COPILOT_HOME": "$HOME/.copilot",
    "COREPACK_HOME": "$XDG_CACHE_HOME/node/corepack",
    "CYPRESS_CACHE_FOLDER": "$XDG_CACHE_HOME/Cypress",
    "FNM_DIR": "$XDG_DATA_HOME/fnm",
    "GEMINI_CLI_HOME": "$HOME",
    "GOPATH": "$HOME/go",
    "GOMODCACHE": "$GOPATH/pkg/mod",
    "GRADLE_USER_HOME": "$HOME/.gradle",
    "MAMBA_ROOT_PREFIX": "$HOME/micromamba",
    "MISE_DATA_DIR": "$XDG_DATA_HOME/mise",
    "NVM_DIR": "$HOME/.nvm",
    "PLAYWRIGHT_BROWSERS_PATH": "$XDG_CACHE_HOME/ms-playwright",
    "PNPM_HOME": "$XDG_DATA_HOME/pnpm",
    "PRE_COMMIT_HOME": "$XDG_CACHE_HOME/pre-commit",
    "PUPPETEER_CACHE_DIR": "$XDG_CACHE_HOME/puppeteer",
    "PYENV_ROOT": "$HOME/.pyenv",
    "QWEN_HOME": "$HOME/.qwen",
    "QWEN_RUNTIME_DIR": "$QWEN_HOME",
    "RBENV_ROOT": "$HOME/.rbenv",
    "RUSTUP_HOME": "$HOME/.rustup",
    "SDKMAN_DIR": "$HOME/.sdkman",
    "UV_PYTHON_INSTALL_DIR": "$XDG_DATA_HOME/uv/python",
    "UV_TOOL_DIR": "$XDG_DATA_HOME/uv/tools",
    "VOLTA_HOME": "$HOME/.volta",
}
# Each holds the things of many programs.
_SHARED = (
    *("$HOME", "$XDG_CACHE_HOME", "$XDG_CONFIG_HOME", "$XDG_DATA_HOME", "$XDG_STATE_HOME"),
    *("/tmp", "/var/tmp", "/run", "/mnt", "/media", "/srv"),
)


class Places:
    def __init__(self) -> None:
        self.variables: Mapping[str, str] = environment.of_person()
        self.home = Path(self.variables.get("HOME") or Path.home())
        self._known = {"HOME": str(self.home)}
        for name, default in _DEFAULTS.items():
            self._known[name] = str(next(iter(self.named_by(name)), self.of(default)))
        self._shared = list(map(real_path, self.all(_SHARED)))

    def of(self, place: str) -> Path:
        return Path(Template(place).substitute(self._known))

    def all(self, places: Iterable[str]) -> list[Path]:
        return list(map(self.of, places))

    def named_by(self, *names: str) -> list[Path]:
        """The whole paths in these variables, each of which may be a list."""
        entries = (entry for name in names for entry in self.variables.get(name, "").split(os.pathsep))
        return [Path(entry) for entry in entries if os.path.isabs(entry)]

    def is_too_wide(self, path: Path) -> bool:
        """Whether showing it would show more than one tool's or one project's things."""
        real = real_path(path)
        return any(shared.is_relative_to(real) for shared in self._shared)
