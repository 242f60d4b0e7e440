"""What a run measures and traces, and the result that is made of it."""
