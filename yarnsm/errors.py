"""The root of yarnsm's exceptions."""


class YarnsmError(Exception):
    """Bad input or bad use. The message names the cause and is fit to show to a person."""
