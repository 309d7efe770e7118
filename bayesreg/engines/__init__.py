"""Three routes to the posterior that check each other: exact, Gibbs and NUTS."""
