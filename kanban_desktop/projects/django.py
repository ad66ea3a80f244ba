"""How the tests of a Django site or a reusable app are run. They need settings, which unittest lacks."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from kanban_desktop.projects import files, project_parts, python_manifest
from kanban_desktop.projects.files import ProjectTree

PYTEST_PLUGIN = "pytest-django"
_IMPORTS_DJANGO = re.compile(r"^\s*(from|import) (django|rest_framework)\b", re.MULTILINE)
_TEST_CLASS = re.compile(r"^class \w+\(.*TestCase", re.MULTILINE)
_PLUGIN_OPTION = re.compile(r"DJANGO_SETTINGS_MODULE|--ds\b|django_find_project", re.IGNORECASE)
_SETS_DJANGO_UP = re.compile(r"settings\.configure\(|django\.setup\(|DJANGO_SETTINGS_MODULE")
_DEFAULT_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["']\]?\s*[,=]\s*["']([\w.]+)["']""")
_SETTINGS_OF_TEST_COMMAND = re.compile(
    r"(?:django|django-admin|manage\.py) test\b.*--settings[= ]([\w.]+)"
    r"|DJANGO_SETTINGS_MODULE\s*[=:]\s*[\"']?([\w.]*test[\w.]*)"
)
_TEST_SETTINGS_FILE = re.compile(
    r"(^|/)(tests?/settings|settings/test(s|ing)?|tests?_settings|settings_tests?)\.py$"
)
_RUNNER_SCRIPT = re.compile(r"(tests?/)?run_?tests\.py")
_MANIFEST_STORAGE = re.compile(
    r"^[^#\n]*(whitenoise|staticfiles)\.storage\.\w*ManifestStaticFilesStorage", re.MULTILINE
)
_STATIC_ROOT_IN_PROJECT = re.compile(
    r"^STATIC_ROOT\s*=(?!.*(environ|getenv|env\(|parent|dirname|\.\.)).*BASE_DIR", re.MULTILINE
)
_REMOTE_STORAGE = re.compile(r"storages\.backends|S3|Azure|GoogleCloud")


class DjangoRunner(StrEnum):
    DJANGO = "django"
    PYTEST = "pytest"


@dataclass(frozen=True)
class DjangoTests:
    runner: DjangoRunner
    # Where they run, from the top of the project.
    folder: str
    # Python's for Django's runner, and pytest's own for pytest.
    arguments: tuple[str, ...] = ()
    needs_plugin: bool = False
    # Python's arguments for collecting the static files, where no page renders until that is done.
    collect_static: tuple[str, ...] = ()


def _relative(path: str, folder: str) -> str:
    return posixpath.relpath(path, folder or ".")


def _source_of(tree: ProjectTree, folder: str, module: str) -> str:
    """Empty if the module is not among the project's files."""
    stem = tree.root / folder / module.replace(".", "/")
    return files.text(stem.with_name(f"{stem.name}.py")) or files.text(stem / "__init__.py")


def _default_settings(tree: ProjectTree, script: str) -> str:
    found = _DEFAULT_SETTINGS.search(files.text(tree.root / script))
    return found[1] if found else ""


def _test_settings(tree: ProjectTree, folder: str) -> Iterator[str]:
    """Modules that can be imported in the folder: those that the project's scripts test with come first."""
    scripts = [
        files.text(tree.root / above / name)
        for above in files.ancestors(folder)
        for name in ("tox.ini", "Makefile", "justfile", "pyproject.toml")
    ]
    named = map(
        "".join, _SETTINGS_OF_TEST_COMMAND.findall("\n".join([*scripts, project_parts.ci_text(tree)]))
    )
    paths = (_relative(path, folder) for path in tree.under(folder) if _TEST_SETTINGS_FILE.search(path))
    by_name = (path.removesuffix(".py").replace("/", ".") for path in sorted(paths, key=len))
    for module in (*named, *by_name):
        is_importable = all(map(str.isidentifier, module.split(".")))
        source = _source_of(tree, folder, module) if is_importable else ""
        # `test_settings.py` may as well hold the tests of a settings page.
        if re.search(r"INSTALLED_APPS|import \*", source) and not _TEST_CLASS.search(source):
            yield module


def _collect_static(tree: ProjectTree, folder: str, module: str, flags: Sequence[str]) -> tuple[str, ...]:
    """Only where it writes into the project: elsewhere it would overwrite what a real site serves."""
    source = _source_of(tree, folder, module) if module else ""
    is_safe = _STATIC_ROOT_IN_PROJECT.search(source) and not _REMOTE_STORAGE.search(source)
    is_needed = _MANIFEST_STORAGE.search(source)
    return ("manage.py", "collectstatic", "--noinput", *flags) if is_needed and is_safe else ()


def _of_site(tree: ProjectTree, script: str) -> DjangoTests:
    folder, default = posixpath.dirname(script), _default_settings(tree, script)
    module = next(_test_settings(tree, folder), default)
    flags = [f"--settings={module}"] if module != default else []
    # A killed run leaves its test database behind, and the next would ask whether to delete it.
    arguments = ("manage.py", "test", "--noinput", *flags)
    return DjangoTests(
        DjangoRunner.DJANGO, folder, arguments, collect_static=_collect_static(tree, folder, module, flags)
    )


def _with_own_runner(tree: ProjectTree, folder: str, tests: Sequence[str]) -> list[DjangoTests]:
    def with_django(paths: Iterator[str]) -> list[str]:
        return [path for path in paths if "django" in files.text(tree.root / path).lower()]

    own = tree.under(folder)
    if runners := with_django(path for path in own if _RUNNER_SCRIPT.fullmatch(_relative(path, folder))):
        return [DjangoTests(DjangoRunner.DJANGO, folder, (_relative(min(runners, key=len), folder),))]
    scripts = with_django(path for path in own if posixpath.basename(path) == "manage.py")
    homes = [posixpath.dirname(script) for script in scripts]
    sites = [
        script
        for script, home in zip(scripts, homes, strict=True)
        if any(files.is_within(test, home) for test in tests)
        and not any(other != home and files.is_within(home, other) for other in homes)
    ]
    if main := [one for one in sites if not project_parts.is_aside(_relative(one, folder))]:
        return [_of_site(tree, script) for script in main]
    if module := next(_test_settings(tree, folder), ""):
        arguments = ("-m", "django", "test", "--noinput", f"--settings={module}")
        return [DjangoTests(DjangoRunner.DJANGO, folder, arguments)]
    if sites:
        return [_of_site(tree, sites[0])]
    # A reusable app's example site. Django finds tests from the folder that it is started in.
    return [
        DjangoTests(DjangoRunner.DJANGO, folder, (_relative(script, folder), "test", "--noinput"))
        for script in scripts[:1]
    ]


def _with_pytest(tree: ProjectTree, folder: str, tests: Sequence[str]) -> DjangoTests | None:
    """Where pytest's configuration gives Django its settings."""
    homes = {above for test in tests for above in files.ancestors(posixpath.dirname(test))}
    for home in sorted(above for above in {folder, *homes} if files.is_within(above, folder)):
        is_start = home == folder or (tree.root / home / "manage.py").is_file()
        if is_start and _PLUGIN_OPTION.search(python_manifest.pytest_options(tree.root / home)):
            return DjangoTests(DjangoRunner.PYTEST, home, needs_plugin=True)
    if any(_SETS_DJANGO_UP.search(files.text(tree.root / home / "conftest.py")) for home in homes):
        return DjangoTests(DjangoRunner.PYTEST, folder)
    return None


def _settings_for_plugin(tree: ProjectTree, folder: str) -> DjangoTests | None:
    scripts = [path for path in tree.under(folder) if posixpath.basename(path) == "manage.py"]
    script = next((one for one in scripts if not project_parts.is_aside(_relative(one, folder))), "")
    home = posixpath.dirname(script) if script else folder
    module = next(_test_settings(tree, home), _default_settings(tree, script) if script else "")
    return DjangoTests(DjangoRunner.PYTEST, home, (f"--ds={module}",), needs_plugin=True) if module else None


def tests_of(
    tree: ProjectTree, folder: str, tests: Sequence[str], packages: Collection[str]
) -> list[DjangoTests]:
    """Empty for a project like any other. `packages` are those that it declares or has installed."""
    sources = [files.text(tree.root / path) for path in tests]
    has_plugin = PYTEST_PLUGIN in packages
    if not has_plugin and "django" not in packages and not any(map(_IMPORTS_DJANGO.search, sources)):
        return []
    if configured := _with_pytest(tree, folder, tests):
        return [configured]
    # Django's runner would pass over the tests that are plain functions.
    if any(map(python_manifest.WRITTEN_FOR_PYTEST.search, sources)):
        if has_plugin and (given := _settings_for_plugin(tree, folder)):
            return [given]
        if not any(_IMPORTS_DJANGO.search(source) and _TEST_CLASS.search(source) for source in sources):
            return []
    return _with_own_runner(tree, folder, tests)
