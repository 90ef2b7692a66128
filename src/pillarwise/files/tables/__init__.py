"""Tables of pillars: CSV, workbooks and DataFrames."""
