"""clustrd: joint dimension reduction and clustering."""
