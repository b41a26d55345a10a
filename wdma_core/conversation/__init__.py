"""Read a message in its conversation: its packaging, its speakers, what it answers and what it asks of memory."""
