"""What runs beside pytest, whether that is in the judge or in a shared host."""
