"""A GigE Vision camera, driven through Aravis."""
