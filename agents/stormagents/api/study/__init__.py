"""Studies: configs trained on tasks over several seeds. `compare` has one task, and `benchmark` a fixed suite."""
