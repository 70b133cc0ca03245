"""The older releases of clustrd and pls, and the changes that alter their numbers or their form."""
