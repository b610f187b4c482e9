"""What the server answers besides the pages: the gate, the sign-in forms and the API."""
