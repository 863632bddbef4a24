"""What is measured on one signature."""
