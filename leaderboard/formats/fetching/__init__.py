"""Published per-question results: a catalogue, downloads with a cache, and the command that imports them."""
