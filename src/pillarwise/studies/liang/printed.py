"""The values that Liang et al. (2020) print."""

CASES = 236
INDICATORS = ["A1 width", "A2 height", "A3 w/h", "A4 UCS", "A5 stress"]
TABLE_2 = {
    "min": [1.90, 2.4, 0.21, 61, 0.14],
    "max": [45, 61, 4.50, 316, 127.60],
    "mean": [11.51, 12.58, 1.17, 141.06, 41.50],
    "std": [7.75, 11.34, 0.61, 64.62, 31.42],
}
CORRELATIONS = [-0.381, -0.121, -0.266, 0.079, 0.433]
"""Of each indicator with the level."""
TABLE_4 = {
    "gbdt": [[25, 4, 1], [2, 12, 2], [1, 2, 22]],
    "xgboost": [[26, 2, 2], [4, 10, 2], [1, 1, 23]],
    "lightgbm": [[26, 3, 1], [4, 11, 1], [2, 2, 21]],
}
IMPORTANCE = {
    "gbdt": "A5 > A3 > A1 > A4 > A2",
    "xgboost": "A5 > A3 > A1 > A4 > A2",
    "lightgbm": "A3 > A5 > A1 > A2 > A4",
}
BASELINES = {
    "Lunder and Pakalnis": (1.0, 1.4, 0.6610),
    "Gonzalez-Nicieza et al.": (0.9, 1.25, 0.6398),
}
"""The FoS under which a pillar has failed and over which it is stable, and the accuracy."""
