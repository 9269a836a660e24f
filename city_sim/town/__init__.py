"""The map, its buildings and people, and the generator that lays them out."""
