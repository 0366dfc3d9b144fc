"""Matches, statistics, ratings and reports. This package is handed agents and loads none."""
