"""Building the surrogates, and checking them against fresh simulations."""
