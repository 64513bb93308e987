"""The vector index, in Chroma. Importing `projection` or `embedder` is slow; `ledger` is quick."""
