"""How the offline stand-in reads and replies: word lists and patterns, with no learning."""
