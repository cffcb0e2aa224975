"""Sizes past which a file is refused."""

MAX_BYTES = 4 * 2**30  # after decompression
MAX_ATTRIBUTES = 2_000_000
MAX_DATE_PATTERN = 200  # characters
# Strings are stored densely, so a small sparse file could otherwise ask for any amount of memory.
MAX_OMITTED_STRINGS = 20_000_000
