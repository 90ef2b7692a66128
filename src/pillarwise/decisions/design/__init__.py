"""Design: pillars, rooms and barriers that keep within limits, found by evaluating candidates."""
