"""Looking after a home: the doctor, backups, exports, replays and statistics."""
