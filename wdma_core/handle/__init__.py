"""The public methods of `Memory`, one class per capability."""
