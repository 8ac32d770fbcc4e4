"""The line's models: keeping, trying, training and teaching them."""
