"""The keyword index, in tantivy: every record's text, raw tool text included."""
