"""The audit of clustrd's fits and tunings."""
