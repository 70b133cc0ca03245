"""What base R supplies to clustrd and pls. Of the rest of the package it imports only errors."""
