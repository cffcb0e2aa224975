"""The one neighbour search, which every variant and the noise test share."""
