"""The version, stamped on every result."""

VERSION = "0.2.0"
