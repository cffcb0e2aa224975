"""The Discern category of the canvas."""
