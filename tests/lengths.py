"""Long runs of seeds are cut short, unless YARNSM_FULL is set. YARNSM_NO_SKIPS implies it."""

import os

FULL = bool(os.environ.get("YARNSM_FULL") or os.environ.get("YARNSM_NO_SKIPS"))
