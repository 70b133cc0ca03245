"""pls's plots."""
