"""Rules and facts for agents: proposing, selecting and exporting them."""
