"""Relief, ReliefF, RReliefF and their variants."""
