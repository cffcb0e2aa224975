"""How rules are grown from training rows. Using a model imports nothing from here."""
