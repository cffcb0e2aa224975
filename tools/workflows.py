"""Runs and builds whole workflows, with Orange's own machinery but without its main window.

with Workflow.open(path) as flow:
    scores = flow.output("Relief", "Scores")

with Workflow(title="A lesson") as flow:
    flow.add_file("File", (0, 0), "housing.tab")
    flow.add("Relief", (150, 0), n_neighbors=5)
    flow.link("File", "Data", "Relief", "Data")
    flow.save(path)
"""

import os
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from AnyQt.QtCore import QEvent
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas.application.examples import workflows
from orangecanvas.help import HelpManager
from orangecanvas.registry import WidgetRegistry
from orangecanvas.scheme import readwrite
from orangecanvas.scheme.signalmanager import LazyValue
from orangecanvas.utils import name_lookup
from orangewidget.settings import set_widget_settings_dir_components
from orangewidget.utils.filedialogs import RecentPath

PROJECT = "Orange3-Discern"

# Widgets start from their own defaults, not from what somebody last chose in the canvas.
_SETTINGS = tempfile.TemporaryDirectory()
set_widget_settings_dir_components(_SETTINGS.name, "tests")

# Where the canvas has a security dialog, a workflow that would raise it fails to load here.
SAFELY = (
    {"pickle_fallback": readwrite.PickleFallback.RESTRICTED}
    if hasattr(readwrite, "PickleFallback")
    else {}
)


@cache
def application():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    return QApplication.instance() or QApplication([])


@cache
def registry():
    """The widgets of Orange and of this add-on, found as the canvas finds them."""
    application()
    found = WidgetRegistry()
    Config.widget_discovery(found).run(
        point for point in Config.widgets_entry_points() if point.dist.name in ("Orange3", PROJECT)
    )
    return found


def our_widgets():
    return [widget for widget in registry().widgets() if widget.project_name == PROJECT]


def examples():
    """The paths of our workflows under Help > Example Workflows."""
    return [
        Path(example.abspath())
        for example in workflows(Config())
        if example.package.__name__ == "orangecontrib.discern.tutorials"
    ]


def example(name):
    (path,) = (path for path in examples() if path.stem == name)
    return path


def help_page(widget):
    """The file that F1 opens for a widget description."""
    manager = HelpManager()
    manager.set_registry(registry())
    return Path(manager.search({"id": widget.qualified_name}).toLocalFile())


class Workflow:
    """A live workflow, whose nodes go by their titles. Close it, or use it in `with`."""

    def __init__(self, title="", description="", folder=None):
        application()
        self.scheme = Config.workflow_constructor(title=title, description=description)
        if folder is not None:
            self.scheme.set_runtime_env("basedir", str(Path(folder).resolve()))
        # Qt hands errors in slots to the hook, and would otherwise abort the process.
        self._failures = []
        self._excepthook = sys.excepthook
        sys.excepthook = lambda _, error, __: self._failures.append(error)

    @classmethod
    def open(cls, path, timeout=120):
        """Load a workflow and wait for it to finish."""
        flow = cls(folder=Path(path).parent)
        try:
            flow.scheme.load_from(str(path), registry=registry(), **SAFELY)
            flow.wait(timeout)
        except BaseException:
            flow.close()
            raise
        return flow

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for widget in self.widgets():
            widget.saveSettings = lambda: None  # or they become the defaults of later widgets
        QApplication.sendEvent(self.scheme, QEvent(QEvent.Close))
        self.scheme.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        sys.excepthook = self._excepthook
        self._raise_failure()

    def wait(self, timeout=120):
        """Run until no widget has been busy, and no signal waiting, for a moment."""
        self.widgets()
        signals = self.scheme.signal_manager
        deadline = time.monotonic() + timeout
        quiet_rounds = 0
        while quiet_rounds < 10:
            QTest.qWait(20)
            self._raise_failure()
            busy = signals.pending_nodes() + signals.invalidated_nodes() + signals.active_nodes()
            quiet_rounds = 0 if busy else quiet_rounds + 1
            if busy and time.monotonic() > deadline:
                raise TimeoutError(f"Still busy: {sorted({node.title for node in busy})}")

    def _raise_failure(self):
        if self._failures:
            raise self._failures.pop(0)

    def node(self, title):
        (node,) = (node for node in self.scheme.nodes if node.title == title)
        return node

    def widget(self, title):
        return self.scheme.widget_for_node(self.node(title))

    def widgets(self):
        return [self.scheme.widget_for_node(node) for node in self.scheme.nodes]

    def output(self, title, channel):
        """What a node last sent on an output, linked or not."""
        node = self.node(title)
        link = SimpleNamespace(source_node=node, source_channel=node.output_channel(channel))
        values = list(self.scheme.signal_manager.link_contents(link).values())
        value = values[-1] if values else None
        return value.get_value() if LazyValue.is_lazy(value) else value

    def messages(self, *kinds):
        """Per node that has any, its messages of the given kinds: errors and warnings if none."""
        found = {}
        for node, widget in zip(self.scheme.nodes, self.widgets(), strict=True):
            for group in widget.message_groups:
                if type(group).__name__ in (kinds or ("Error", "Warning", "Notice")):
                    for message in group.active:
                        found.setdefault(node.title, []).append(str(message))
        return found

    def add(self, name, position=(0, 0), title=None, **settings):
        """Add the widget of that name in the toolbox, and return it."""
        current = (widget for widget in registry().widgets() if "Obsolete" not in widget.category)
        (description,) = (widget for widget in current if widget.name == name)
        settings["__version__"] = name_lookup(description.qualified_name).settings_version
        node = self.scheme.new_node(description, title or name, position, settings)
        return self.scheme.widget_for_node(node)

    def add_file(self, title, position, file_name):
        """Add a File widget for a file in the workflow's folder, or else one of Orange's own."""
        folder = self.scheme.runtime_env().get("basedir")
        beside = folder is not None and Path(folder, file_name).exists()
        path = RecentPath(file_name, "basedir" if beside else "sample-datasets", file_name)
        return self.add("File", position, title, recent_paths=[path])

    def link(self, source, output, sink, input):
        source, sink = self.node(source), self.node(sink)
        self.scheme.new_link(source, source.output_channel(output), sink, sink.input_channel(input))

    def remove(self, title):
        self.widget(title).saveSettings = lambda: None
        self.scheme.remove_node(self.node(title))

    def save(self, path):
        """Write the workflow without contexts, window positions or this computer's paths."""
        self.wait()
        self.scheme.sync_node_properties()
        for node in self.scheme.nodes:
            settings = dict(node.properties, savedWidgetGeometry=None)
            settings.pop("context_settings", None)
            if settings.get("recent_paths"):
                file = settings["recent_paths"][0]
                settings["recent_paths"] = [RecentPath(file.relpath, file.prefix, file.relpath)]
            node.properties = settings
        with open(path, "wb") as stream:
            self.write(stream)

    def write(self, stream):
        readwrite.scheme_to_ows_stream(self.scheme, stream, pretty=True, pickle_fallback=True)
