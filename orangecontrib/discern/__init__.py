"""Relief feature ranking and Stochastic Discrimination for Orange."""
