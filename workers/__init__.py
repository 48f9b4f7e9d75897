"""What Touchline computes: plain typed Python, with no Django and no database."""
