"""Reading the memory: search, what agents are told, and records, recaps and handovers."""
