"""Reaching a model. Each back end has one function, `ask`, and runs in the child process."""
