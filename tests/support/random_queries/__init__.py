"""Random tables and queries. weir's batch result must be SQLite's, and its streaming changelog must
fold to the same."""
