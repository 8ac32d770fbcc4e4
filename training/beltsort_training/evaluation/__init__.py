"""How good a model is: metrics, thresholds, scores on held-out data, and comparisons."""
