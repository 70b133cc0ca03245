"""HCPC and FactoClass, with one merge and one transfer at a time."""
