"""From a call and R's answer to a verdict."""
