"""Which features beat noise."""
