"""What base R supplies to clustrd and pls. Imports nothing from the rest of the package."""
