"""Ward's tree, and the clusterings that cut it: HCPC and FactoClass."""
