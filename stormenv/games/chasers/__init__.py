"""chasers: a team follows a storm and gathers data."""
