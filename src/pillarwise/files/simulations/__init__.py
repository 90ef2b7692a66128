"""The runs of a sweep, and the zones of a simulation."""
