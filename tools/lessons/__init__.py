"""One module for each example workflow, with a function `build` that writes it."""
