"""Tables as R prints them or a paper shows them, compared to the digits that each cell has."""
