"""What is asked for, and who decides where it runs."""
