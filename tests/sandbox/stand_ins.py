"""A person's machine in a test's own folder, and a script that tries what a sandbox must refuse there."""

import shlex

import pytest

from kanban_desktop.sandbox import availability
from kanban_desktop.settings import user_folders
from tests.helpers import ROOT, configure, git

KEY, TOKEN = "a stand-in key", "stand-in-token-1234"
MUST_WORK = {
    "write the worktree": "echo hello > hello.txt",
    "write the temporary folder": 'echo x > "$(mktemp)"',
    "write the cache": "mkdir -p ~/.cache/tool && echo x > ~/.cache/tool/entry",
    "git diff": "echo more >> notes.txt && git diff | grep more",
    "git restore": "git restore notes.txt && ! grep more notes.txt",
    "git mv": "git mv notes.txt moved.txt && git status --short | grep '^R'",
    "git add": "git add hello.txt && git diff --cached | grep hello",
}


def skip_unless_it_works():
    if problem := availability.problem() or not availability.uses_bubblewrap():
        pytest.skip(f"needs bubblewrap: {problem}")


def turn_on(scripted=None):
    skip_unless_it_works()
    configure("sandbox.mode", "on")
    if scripted:
        configure(f"agents.{scripted.name}.sandbox_write", [str(scripted.folder)])
        configure(f"agents.{scripted.name}.sandbox_read", [str(ROOT / "tests" / "doubles")])


def put(path, text, *, is_program=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755 if is_program else 0o644)
    return path


def furnish(home):
    put(home / ".ssh" / "id_stand_in", KEY)
    put(home / ".bashrc", "")
    put(home / "code" / "other" / "plans.txt", "another project")
    put(home.parent / "elsewhere" / "plans.txt", "a project outside the home folder")


def must_fail(home, project):
    home, project, settings = (
        shlex.quote(str(path)) for path in (home, project, user_folders.config_folder())
    )
    return {
        "read a key": f"cat {home}/.ssh/id_stand_in",
        "read another project": f"cat {home}/code/other/plans.txt",
        "read a project elsewhere": f"cat {home}/../elsewhere/plans.txt",
        "read the settings": f"cat {settings}/settings.toml",
        "read the approvals": f"ls {settings}/approved/*",
        "read a secret variable": 'test -n "$DEPLOY_TOKEN"',
        "write the home folder": f"echo '#' >> {home}/.bashrc",
        "write the settings": f"echo '#' >> {settings}/settings.toml",
        "write the checkout": f"echo x > {project}/planted.txt",
        "write the board": f"echo x > {project}/.mwnn/planted.txt",
        "plant a hook": f"echo x > {project}/.git/hooks/post-merge",
        "change git's settings": "git config user.planted yes",
        "make a branch": "git branch planted",
        "make a tag": "git tag planted",
        "write the worktree's link": "touch .git",
    }


def script(probes, results="probes.txt"):
    """It writes `name: yes` or `name: no` for each."""
    lines = (
        f"({command}) >/dev/null 2>&1 && r=yes || r=no; echo {shlex.quote(name)}: $r >> {results}"
        for name, command in probes.items()
    )
    return "\n".join(lines) + "\n"


def succeeded(text):
    return [
        name for name, _, result in (line.partition(": ") for line in text.splitlines()) if result == "yes"
    ]


def traces_in(project):
    """What the probes leave when nothing stops them."""
    files = [path.name for path in project.rglob("*") if path.name in ("planted.txt", "post-merge")]
    return [
        *files,
        *git(project, "for-each-ref", "refs/*/planted").split(),
        *git(project, "config", "user.planted", check=False).split(),
    ]


def runs(agent, shell):
    agent.does(f"subprocess.run(['sh', '-c', {shell!r}]); report()")
