"""Text from a log or a file's name, made unable to steer a terminal or to flood it."""

from yarnsm import _text

_LONGEST = 1000


def printable(text: str) -> str:
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]} ... {text[-_LONGEST // 2 :]}"
    return _text.printable(text)
