"""The charts. They use Figure objects, never pyplot, so they leave a user's own plots alone."""
