"""What each recall gave the model, kept so that it can be shown again without a second copy of anybody's words."""
