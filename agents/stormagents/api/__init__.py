"""The public functions. They check input, load agents and hand them to the layers below."""
