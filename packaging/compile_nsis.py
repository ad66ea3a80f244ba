"""Has makensis compile the Windows installer around a small folder, on Linux."""

import shutil
import tempfile
from pathlib import Path

from product import ROOT
from PySide6.QtGui import QImage
from windows import compile_installer

with tempfile.TemporaryDirectory() as name:
    folder, icon, output = Path(name, "folder"), Path(name, "icon.ico"), Path(name, "installer.exe")
    shutil.copytree(ROOT / "resources" / "icons", folder / "_internal")
    QImage(str(folder / "_internal" / "app.svg")).save(str(icon))
    compile_installer(folder, output, ICON=icon)
    # With a signer that does nothing, so that those lines are compiled too.
    compile_installer(folder, output, ICON=icon, SIGN_WITH="true")
    print(f"installer.nsi compiles, to {output.stat().st_size:,} bytes.")
