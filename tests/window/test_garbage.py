import gc
import weakref

from PySide6.QtCore import QObject, QTimer

from kanban_desktop.ui.garbage_collector import collect_here


class Cycle:
    def __init__(self):
        self.itself = self


def test_a_mass_of_new_objects_is_not_looked_through_and_garbage_among_them_goes_later(qapp):
    collect_here(owner := QObject())
    tick = owner.findChild(QTimer).timeout.emit

    def garbage_among(count):
        garbage, others = weakref.ref(Cycle()), [[] for _ in range(count)]
        tick()
        del others
        return garbage

    gc.collect()
    assert garbage_among(6000)() is None
    spared = garbage_among(50_000)
    assert spared() is not None
    for _ in range(31):
        garbage_among(50_000)
    assert spared() is None


def test_nor_is_one_that_has_taken_the_place_of_another(qapp):
    collect_here(owner := QObject())
    history = [[] for _ in range(50_000)]
    gc.collect()
    garbage = weakref.ref(Cycle())
    history[:] = [[] for _ in range(58_000)]
    assert 5000 < gc.get_count()[0] < 40_000
    owner.findChild(QTimer).timeout.emit()
    assert garbage() is not None
