"""REST routes and Prometheus metrics."""
