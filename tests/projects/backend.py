"""A build backend that needs no network. Copied into a project, it installs that as real backends do."""

import tomllib
import zipfile
from pathlib import Path

_FINDER = """\
import sys
from importlib.util import spec_from_file_location
MAPPING = {mapping!r}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return spec_from_file_location(name, MAPPING[name] + "/__init__.py")
def install():
    sys.meta_path.append(Finder)
"""


def write_wheel(folder, name, version, contents, *, requires=(), scripts=None):
    info, wheel = f"{name}-{version}.dist-info", f"{name}-{version}-py3-none-any.whl"
    needs = "".join(f"Requires-Dist: {one}\n" for one in requires)
    points = "".join(f"{script} = {target}\n" for script, target in (scripts or {}).items())
    contents = contents | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{points}",
    }
    contents[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*contents, f"{info}/RECORD"])
    with zipfile.ZipFile(Path(folder, wheel), "w") as archive:
        for path, text in contents.items():
            archive.writestr(path, text)
    return wheel


def _build(folder, contents):
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    requires, scripts = project.get("dependencies", ()), project.get("scripts")
    return write_wheel(
        folder, project["name"], project["version"], contents, requires=requires, scripts=scripts
    )


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    code = {path.relative_to("src").as_posix(): path.read_text() for path in Path("src").rglob("*.py")}
    return _build(wheel_directory, code | {"shop/_version.py": "VERSION = 'built'\n"})


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    source = Path("src").resolve()
    if (config_settings or {}).get("shape") != "finder":
        return _build(wheel_directory, {"_shop.pth": f"{source}\n"})
    finder = "__editable___shop_1_finder"
    hook = {"__editable__.shop-1.pth": f"import {finder}; {finder}.install()\n"}
    return _build(
        wheel_directory, hook | {f"{finder}.py": _FINDER.format(mapping={"shop": f"{source}/shop"})}
    )
