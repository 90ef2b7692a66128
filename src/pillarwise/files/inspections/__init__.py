"""Dated inspections: reading them, joining them to the pillars, and the sheet to fill in."""
