"""Where R's answers come from: live R, or a file that recorded them."""
