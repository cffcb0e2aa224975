import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

from AnyQt.QtCore import QModelIndex, Qt
from Orange.data import Table
from Orange.widgets.data.owfile import OWFile
from Orange.widgets.data.owsave import OWSave
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.utils.domaineditor import Column
from Orange.widgets.utils.filedialogs import RecentPath

from orangecontrib.discern.arff import ArffFormat

from .test_arff import CASES, assert_same, random_table
from .test_arff_targets import TARGETS


class TestArffInOrangesWidgets(WidgetTest):
    def setUp(self):
        self.folder = Path(self.enterContext(TemporaryDirectory()))

    def opened(self, path):
        recent = [RecentPath(str(path), None, None)]
        widget = self.create_widget(OWFile, stored_settings={"recent_paths": recent})
        widget.load_data()
        return widget

    def output(self, widget):
        return self.get_output(widget.Outputs.data, widget=widget)

    def saved(self, table, path, file_filter="WEKA ARFF (*.arff)"):
        widget = self.create_widget(OWSave)
        self.send_signal(widget.Inputs.data, table, widget=widget)
        assert file_filter in widget.valid_filters()
        widget.get_save_filename = lambda: (str(path), file_filter)
        widget.save_file_as()
        return widget

    def test_save_and_open(self):
        for table in (random_table(1), random_table(3, 3000, is_sparse=True)):
            path = self.folder / "table.arff"
            assert not self.saved(table, path).Error.active
            widget = self.opened(path)
            assert ArffFormat in widget.available_readers
            assert_same(self.output(widget), table)

    def test_save_and_open_compressed(self):
        table, path = Table("zoo"), self.folder / "zoo.arff.gz"
        self.saved(table, path, "Compressed WEKA ARFF (*.arff.gz)")
        assert gzip.decompress(path.read_bytes()).startswith(b"@relation zoo\n")
        assert_same(self.output(self.opened(path)), table)

    def test_another_target_keeps_the_weights(self):
        large = self.folder / "sparse.arff"
        large.write_text((CASES / "weights.arff").read_text() + "{}\n" * 6000)
        assert self.output(self.opened(large)).is_sparse()
        for path in (CASES / "weights.arff", large):
            widget = self.opened(path)
            model = widget.domain_editor.model()
            model.setData(model.index(0, Column.place), "target", Qt.EditRole)
            model.setData(model.index(1, Column.place), "feature", Qt.EditRole)
            widget.apply_button.click()
            table = self.output(widget)
            assert table.domain.class_var.name == "a"
            assert (table.Y[:2].tolist(), table.W[:2].tolist()) == ([1, 2], [2.5, 1])

    def test_the_targets_show_as_such(self):
        for name, targets in TARGETS.items():
            widget = self.opened(CASES / f"{name}.arff")
            model = widget.domain_editor.model()
            roles = {
                model.index(row, Column.name).data(): model.index(row, Column.place).data()
                for row in range(model.rowCount(QModelIndex()))
            }
            assert [column for column, role in roles.items() if role == "target"] == targets
            assert [target.name for target in self.output(widget).domain.class_vars] == targets

    def test_a_bad_file_shows_its_message(self):
        widget = self.opened(CASES / "relational.arff")
        assert "Line 2, column 1 ('bag'): relational" in str(widget.Error.unknown)
        assert self.output(widget) is None

    def test_a_failed_save_shows_its_message(self):
        path = self.folder / "absent" / "iris.arff"
        assert "iris.arff" in str(self.saved(Table("iris"), path).Error.general_error)
        table = Table("iris").copy()
        with table.unlocked():
            table.set_weights(-1)
        widget = self.saved(table, self.folder / "iris.arff")
        assert "Row weights" in str(widget.Error.general_error)
