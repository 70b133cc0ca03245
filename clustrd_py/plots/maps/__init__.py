"""The maps of clusterings and factor analyses: what they show, and how it is drawn."""
