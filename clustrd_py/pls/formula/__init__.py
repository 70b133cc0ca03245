"""Model formulas as R reads them. A formula is parsed and interpreted, never executed."""
