"""What a worker does. Only its process imports these, never the API's own."""
