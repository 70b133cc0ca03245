"""The clustering methods. ``table`` lists them, and ``analysis`` says what each must supply."""
