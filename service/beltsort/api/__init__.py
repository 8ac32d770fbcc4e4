"""The REST API, its metrics and the console. `app` puts the subpackages' routes together."""
