"""The tabs of the pages that have many."""
