"""The kinds of fault, and where and when a run injects them."""
