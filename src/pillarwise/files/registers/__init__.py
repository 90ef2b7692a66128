"""Registers, written as spreadsheets and as layers, and read back."""
