# One folder with both programs. packaging/build runs it, on the installed wheel.
import os
import sys

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)  # noqa: F821 - PyInstaller defines it
import icons
import macos
import notices
import trimming
from product import APP, HERE, NAME, NOTICES, PUBLISHER, TITLE

from kanban_desktop import __version__
from kanban_desktop.bundled import CHECKOUT, RESOURCES

if CHECKOUT:
    sys.exit("This would freeze the checkout, which lacks the release's values. Run packaging/build.")

frozen = HERE / "frozen"
found = Analysis(
    [str(frozen / "window.py"), str(frozen / "console.py")],
    runtime_hooks=[str(frozen / "first_hook.py")],
    datas=[
        (str(RESOURCES), "kanban_desktop/_resources"),
        # It reads its own version when it is imported.
        *copy_metadata("junitparser"),
        # Apprise finds its services by listing this folder, so it must be on disk.
        *collect_data_files("apprise", include_py_files=True, includes=["plugins/**/*.py"]),
    ],
    hiddenimports=[
        # These import some of their own modules by name.
        *collect_submodules("kanban_desktop"),
        *collect_submodules("anyio"),
        *collect_submodules("apprise.plugins"),
        *collect_submodules("wakepy"),
        # The demo's check.
        "unittest.__main__",
    ],
    excludes=trimming.MODULES,
)
files = trimming.trimmed(found.binaries, found.datas)
notices.write([*found.pure, *found.scripts, *files])
files.append((NOTICES.name, str(NOTICES), "DATA"))
modules = PYZ(found.pure)


def program(name, *, without, console):
    return EXE(
        modules,
        [script for script in found.scripts if script[0] not in without],
        name=name,
        console=console,
        exclude_binaries=True,
        icon={"win32": str(icons.ICO)}.get(sys.platform),
        codesign_identity=os.environ.get(macos.IDENTITY),
        entitlements_file=str(HERE / "entitlements.plist") if sys.platform == "darwin" else None,
    )


folder = COLLECT(
    # First, so that it is the one that the .app opens.
    program(NAME, without={"console"}, console=False),
    # Qt's hook imports Qt, which would slow every command.
    program("kanban", without={"window", "pyi_rth_pyside6", "pyi_rth_pyqtgraph_multiprocess"}, console=True),
    files,
    name=NAME,
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=APP.name,
        icon=str(icons.ICNS),
        version=__version__,
        bundle_identifier=os.environ.get("MACOS_BUNDLE_ID") or f"local.{NAME}",
        info_plist={
            "CFBundleExecutable": NAME,
            "CFBundleName": TITLE,
            "CFBundleVersion": __version__,
            "CFBundleLocalizations": ["en", "zh_CN"],
            # With a console program in the bundle, PyInstaller would keep the app out of the Dock.
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSHumanReadableCopyright": PUBLISHER,
        },
    )
