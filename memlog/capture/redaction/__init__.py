"""What is taken out of an event before it is stored: secrets, private text and excess length."""
