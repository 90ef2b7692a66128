"""Cases to learn from, a model's inputs, and model files."""
