"""Turn lessons into notebooks, and the course into a static site."""
