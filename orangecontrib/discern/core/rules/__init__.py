"""Rules as a thing of their own: their conditions, and how they are counted and listed."""
