"""What all the widgets share: users' text stays text, and newer settings are not misread."""

from html import escape
from typing import Any

from AnyQt.QtCore import Qt
from orangewidget.settings import IncompatibleContext, Setting
from orangewidget.utils.messages import MessageGroup
from orangewidget.widget import Msg


class _Html(str):
    """Text that is already escaped."""


def as_html(text: object) -> str:
    """HTML that shows `text` as typed: for reports, legends and other rich text."""
    return text if isinstance(text, _Html) else _Html(escape(str(text), quote=False))


def as_tooltip(*lines: object) -> str:
    """A tooltip or label that shows each line as typed.

    The enclosing tag keeps Qt from guessing whether the text is plain or rich.
    """
    return "<p style='white-space: pre'>" + "<br>".join(map(as_html, lines)) + "</p>"


class DiscernMixin:
    """List it before `OWWidget` or `OWBaseLearner`; it needs no call.

    Pass plain text to the widget's messages: they are escaped here. A widget that overrides
    `migrate_settings` or `migrate_context` calls this class's version first.
    """

    settings_version = 1
    saved_by_newer_version = Setting(False, schema_only=True)

    class Notice(MessageGroup):
        """Warnings about the widget itself, which new data does not clear."""

        severity = 2
        newer_settings = Msg(
            "The settings were saved by a newer version of Discern, so the defaults are used.\n"
            "Update the add-on and open the workflow again; saving it now replaces them."
        )

        def clear(self, *, owner: type | None = None) -> None:
            pass

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # Orange restores the settings in __new__, and widgets call __init__ of each base by name.
        widget: Any = super().__new__(cls, *args, **kwargs)
        widget.Notice.newer_settings(shown=widget.saved_by_newer_version)
        widget.saved_by_newer_version = False
        return widget

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) > cls.settings_version:
            settings.clear()
            settings["saved_by_newer_version"] = True

    @classmethod
    def migrate_context(cls, context: Any, version: int | None) -> None:
        if (version or 0) > cls.settings_version:
            raise IncompatibleContext

    def update_message_state(self: Any) -> None:
        """Make every message HTML, escaped.

        Orange shows a lone message as plain text, but as HTML beside others and on the canvas.
        """
        active = [message for group in self.message_groups for message in group.active]
        for message in active:
            message.formatted = as_html(message.formatted)
        super().update_message_state()  # type: ignore[misc]
        if self.message_bar is not None:
            self.message_bar.setMessages(
                zip(active, map(_as_rich_text, self.message_bar.messages()), strict=True)
            )


def _as_rich_text(message: Any) -> Any:
    traceback = message.detailedText and as_tooltip(message.detailedText)
    return message._replace(textFormat=Qt.RichText, detailedText=traceback)
