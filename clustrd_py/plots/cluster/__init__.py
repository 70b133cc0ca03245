"""clustrd's plots."""
