"""Who may ask what: tokens, roles, and the guard before every route."""
