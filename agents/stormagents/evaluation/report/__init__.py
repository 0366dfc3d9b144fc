"""A result for people: `tables` of text, which `terminal` prints and `page` sets in HTML beside `charts`."""
