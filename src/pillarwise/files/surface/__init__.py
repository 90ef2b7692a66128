"""What lies above a mine: the ground, and the assets on it."""
