"""The two papers, verification, and the building of surrogates."""
