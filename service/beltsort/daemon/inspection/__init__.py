"""What the inspector does with each message. It has no sockets, and is handed its clock."""
