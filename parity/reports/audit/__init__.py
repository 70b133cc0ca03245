"""What an audit found, as text, JSON and HTML."""
