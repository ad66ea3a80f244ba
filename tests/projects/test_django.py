"""What is proposed for Django sites and reusable apps."""

import pytest

from kanban_desktop.projects.check_proposal import propose
from tests.projects.helpers import write
from tests.projects.test_proposal import lines, venv

CASE = "from django.test import TestCase\nclass Test(TestCase): pass\n"
FUNCTION = "import pytest\ndef test_a(client): pass\n"
SETTINGS = "INSTALLED_APPS = []\n"
MANAGE = "import django\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site_.settings')\n"
SITE = {
    "requirements.txt": "Django",
    "manage.py": MANAGE,
    "site_/settings.py": SETTINGS,
    "shop/tests.py": CASE,
}
APP = {"setup.py": "", "tests/test_a.py": CASE}
PLUGIN = {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = site_.settings\n"}
MANIFEST = "STATICFILES_STORAGE = 'whitenoise.storage.CompressedManifestStaticFilesStorage'\n"
PYTHON = ".venv/bin/python"
MANAGE_TEST = f"{PYTHON} manage.py test --noinput"


def under(folder, contents):
    return {f"{folder}/{name}": text for name, text in contents.items() if name != "requirements.txt"}


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (SITE, MANAGE_TEST),
        (under("src", SITE), f"../{MANAGE_TEST}  (in src)"),
        (
            SITE | {"site_/test_settings.py": "from .settings import *"},
            f"{MANAGE_TEST} --settings=site_.test_settings",
        ),
        (SITE | {"shop/test_settings.py": f"from .models import *\n{CASE}"}, MANAGE_TEST),
        (
            SITE | {"tox.ini": "commands = python manage.py test --settings=ci", "ci.py": SETTINGS},
            f"{MANAGE_TEST} --settings=ci",
        ),
        (SITE | PLUGIN, f"{PYTHON} -m pytest -q"),
        (under("src", SITE | PLUGIN), f"../{PYTHON} -m pytest -q  (in src)"),
        (
            SITE | {"tox.ini": "[pytest]\n[testenv]\nsetenv = DJANGO_SETTINGS_MODULE=site_.settings"},
            MANAGE_TEST,
        ),
        (SITE | {"shop/test_b.py": FUNCTION}, f"{PYTHON} -m pytest -q --ds=site_.settings"),
        (APP | {"tests/conftest.py": "settings.configure()"}, f"{PYTHON} -m pytest -q"),
        (APP | {"runtests.py": "import django"}, f"{PYTHON} runtests.py"),
        (APP | {"tests/runtests.py": "import django"}, f"{PYTHON} tests/runtests.py"),
        (
            APP | {"tests/settings.py": SETTINGS} | under("example", SITE),
            f"{PYTHON} -m django test --noinput --settings=tests.settings",
        ),
        (APP | {"example/manage.py": MANAGE}, f"{PYTHON} example/manage.py test --noinput"),
        ({"manage.py": "import flask", "test_a.py": FUNCTION}, f"{PYTHON} -m pytest -q"),
    ],
)
def test_the_tests_are_run_with_their_settings(project, contents, expected):
    write(project, contents)
    venv(project / ".venv", "django", "pytest", "pytest_django")
    assert lines(project) == [expected]


def test_uv_runs_them_before_anything_is_installed(project, only_programs):
    only_programs("uv")
    write(
        project,
        under("src", SITE) | {"uv.lock": "", "pyproject.toml": '[project]\ndependencies = ["wagtail"]'},
    )
    assert lines(project) == ["uv run python manage.py test --noinput  (in src)"]


@pytest.mark.parametrize(
    ("contents", "installed", "lacking"),
    [(SITE, [], "django"), (SITE | PLUGIN, ["django", "pytest"], "pytest-django")],
)
def test_what_the_runner_lacks_is_named(project, contents, installed, lacking):
    write(project, contents)
    venv(project / ".venv", *installed)
    assert f"not installed: {lacking}." in propose(project).problems[0]


def test_static_files_are_collected_first_where_pages_need_their_manifest(project):
    write(project, SITE | {"site_/settings.py": f"{MANIFEST}STATIC_ROOT = BASE_DIR / 'staticfiles'"})
    venv(project / ".venv", "django")
    assert lines(project) == [f"{PYTHON} manage.py collectstatic --noinput", MANAGE_TEST]
    assert propose(project).profile.default_checks == ["django"]


@pytest.mark.parametrize(
    "settings",
    [
        "STATIC_ROOT = BASE_DIR / 'staticfiles'",
        f"{MANIFEST}STATIC_ROOT = '/var/www/static'",
        f"{MANIFEST}STATIC_ROOT = BASE_DIR.parent / 'static'",
        f"{MANIFEST}STATIC_ROOT = os.path.join(BASE_DIR, '../static')",
        f"{MANIFEST}STATIC_ROOT = os.environ.get('STATIC_ROOT', BASE_DIR / 'staticfiles')",
        f"{MANIFEST}STATIC_ROOT = BASE_DIR / 'a'\nif LIVE: BACKEND = 'storages.backends.s3.S3Storage'",
    ],
)
def test_static_files_are_not_collected_needlessly_or_into_a_real_site(project, settings):
    write(project, SITE | {"site_/settings.py": settings})
    venv(project / ".venv", "django")
    assert lines(project) == [MANAGE_TEST]
