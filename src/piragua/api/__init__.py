"""What users touch. `piragua/__init__.py` gives these their public names."""
