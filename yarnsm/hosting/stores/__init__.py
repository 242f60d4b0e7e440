"""Where applications and attempts survive a restart."""
