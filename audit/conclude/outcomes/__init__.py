"""What an audit of yes-or-no outcomes concludes, and a comparison of several models."""
