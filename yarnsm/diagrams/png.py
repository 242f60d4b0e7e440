"""Paints the SVG as a PNG of twice its size, with resvg."""

from __future__ import annotations

from importlib import resources

from yarnsm.diagrams import svg
from yarnsm.diagrams.drawing import Drawing
from yarnsm.errors import YarnsmError

_SCALE = 2
_FONT = "Arimo"  # it has the widths of Arial, which the layout assumes
_FONT_PACKAGE = "fontpkg_arimo"
_FONT_FILE = "files/Arimo[wght].ttf"


def write(drawing: Drawing) -> bytes:
    """Return the drawing as a PNG. The machine's fonts serve only for letters that Arimo lacks."""
    from resvg_py import svg_to_bytes

    font = resources.files(_FONT_PACKAGE).joinpath(_FONT_FILE)
    if not font.is_file():  # resvg would leave out all text, and say nothing
        raise YarnsmError(f"PNG needs {font}: pip install --force-reinstall fontpkg-arimo")
    picture = svg.write(drawing)
    with resources.as_file(font) as path:
        try:
            return svg_to_bytes(
                picture,
                zoom=_SCALE,
                font_files=[str(path)],
                style_sheet=f"text {{ font-family: {_FONT} }}",
                skip_system_fonts=picture.isascii(),
            )
        except ValueError as error:
            raise YarnsmError(f"can't paint this as PNG ({error}); ask for SVG") from error
