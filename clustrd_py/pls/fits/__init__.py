"""R's ``*.fit`` functions: each algorithm on plain matrices, with no formula or validation."""
