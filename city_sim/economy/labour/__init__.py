"""Jobs: looking, hiring, pay and leaving."""
