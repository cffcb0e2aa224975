from AnyQt.QtGui import QTextDocumentFragment
from Orange.widgets.settings import Setting
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.widget import Msg, OWWidget
from orangewidget.workflow.widgetsscheme import user_message_from_state

from orangecontrib.discern.widgets.common import DiscernMixin, as_tooltip

TYPED = "<b>x</b> &amp; y < 3"


def rendered(html):
    return QTextDocumentFragment.fromHtml(html).toPlainText()


class OWExample(DiscernMixin, OWWidget):
    name = "Example"
    size_of_step = Setting(3)

    class Error(OWWidget.Error):
        cause = Msg("{}")

    class Warning(OWWidget.Warning):
        other = Msg("Something else")


class TestDiscernMixin(WidgetTest):
    def test_messages_show_text_as_typed_alone_together_and_on_the_canvas(self):
        widget = self.create_widget(OWExample)
        widget.Error.cause(TYPED)
        assert rendered(widget.message_bar.summarize().text) == TYPED
        assert TYPED in rendered(widget.message_bar.summarize().asHtml())
        widget.Warning.other()
        assert rendered(widget.message_bar.summarize().text).startswith(TYPED)
        assert rendered(user_message_from_state(widget.Error).contents) == TYPED

    def test_tooltips_show_text_as_typed(self):
        assert rendered(as_tooltip(TYPED, "a & b")).splitlines() == [TYPED, "a & b"]

    def test_current_settings_are_restored_silently(self):
        widget = self.create_widget(OWExample, {"size_of_step": 7, "__version__": 1})
        assert widget.size_of_step == 7
        assert not widget.Notice.active

    def test_newer_settings_give_defaults_and_a_lasting_message(self):
        widget = self.create_widget(OWExample, {"size_of_step": "large", "__version__": 2})
        widget.clear_messages()
        assert widget.size_of_step == 3
        assert "newer version" in widget.message_bar.summarize().text
        reopened = self.create_widget(OWExample, widget.settingsHandler.pack_data(widget))
        assert not reopened.Notice.active
