"""Questions put to a posterior, and the classical answers that stand beside them."""
