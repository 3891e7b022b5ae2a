"""Script and region text to trees."""
