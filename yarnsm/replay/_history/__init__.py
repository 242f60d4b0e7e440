"""One history of each application and node, and a summary of any number of them."""
