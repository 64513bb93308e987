"""Commands parse, call one function and print. Each imports what it needs only when it runs."""
