"""The parts that several faces share."""
