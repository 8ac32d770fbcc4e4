"""When each valve opens, and the actuators that open it."""
