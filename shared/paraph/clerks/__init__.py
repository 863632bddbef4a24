"""What the people who work the exceptions need: a batch's standing, their list, and their rulings."""
