"""All that any algorithm needs in order to run. Nothing here knows an algorithm."""
