"""The port's own checks: families, stored cases, campaigns, coverage and sabotage."""
