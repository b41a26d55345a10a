"""Every number and switch, in one versioned object."""
