"""The live city: its public face, its schedule, its rules and its checkpoint."""
