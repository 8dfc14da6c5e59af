"""The kinds of question that the product answers. `task.py` says what a new one must supply."""
