"""Groups photos into albums."""
