"""What sets groups of rows apart: FactoMineR's ``catdes``, and the description of a partition."""
