"""Short vectors, tiles and sets of bits: the dialect that kernels are written in."""
