"""What-ifs and searches. Each edits a Mine and evaluates it."""
