"""Speed and memory, measured beside the tools that an analyst could use instead."""
