"""R's answers from a user's script: the calls that it made, with their arguments and results."""
