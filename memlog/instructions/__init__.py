"""Standing instructions: giving them to a session, and letting the user judge them."""
