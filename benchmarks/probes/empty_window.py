"""The least that a PySide6 program can do: show a window of the same size."""

import json
import sys
from time import perf_counter

from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from benchmarks.probes.memory import megabytes


class Window(QMainWindow):
    def paintEvent(self, event: QPaintEvent) -> None:
        seconds = perf_counter() - float(sys.argv[1])
        print(json.dumps({"first_cards": seconds, "megabytes": megabytes("VmHWM")}))
        self.hide()
        app.exit()


app = QApplication([])
window = Window()
window.resize(1440, 900)
window.show()
app.exec()
