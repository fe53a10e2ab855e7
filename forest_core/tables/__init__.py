"""From bytes to mapped, converted and checked rows."""
