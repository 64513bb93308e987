"""Events from and to elsewhere: import, export and sync."""
