"""A mine's record over time, in one SQLite file."""
