"""What lies behind a number: its questions, and the responses to one of them."""
