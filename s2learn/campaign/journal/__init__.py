"""The SQLite file that keeps the events of a campaign. docs/journal.md specifies its format."""
