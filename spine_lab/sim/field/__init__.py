"""The field twin: a world, robots that move and sense in it, and the radio between them."""
