"""Players that are programs. Each is given a `Situation`, which holds no seed and no draw."""
