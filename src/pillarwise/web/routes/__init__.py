"""What the page can ask. Each handler takes the shelf and a typed question, and returns a typed answer."""
