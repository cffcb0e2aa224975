"""How rows relate: copies, units and time, and the folds that respect them."""
