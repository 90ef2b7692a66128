"""Plans: DXF, Surpac strings and GIS formats."""
