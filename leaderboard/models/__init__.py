"""Model clients, prompting methods and open-style conversion."""
