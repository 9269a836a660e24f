"""What households need, spend, save and go without."""
