"""Commands parse, call one function and print. A run loads only the module of its command."""
