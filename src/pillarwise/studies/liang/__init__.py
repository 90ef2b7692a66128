"""The study of Liang et al. (2020)."""
