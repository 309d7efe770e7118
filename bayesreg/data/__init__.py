"""From a user's table and formula to the triangular factor that the engines work on."""
