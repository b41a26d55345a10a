"""What must never fade: recognising it, and telling which requests it bears on."""
