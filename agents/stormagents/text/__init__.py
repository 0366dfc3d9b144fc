"""Language models as players: a `prompt` goes out, a reply is `read`, and a `transcript` keeps both."""
