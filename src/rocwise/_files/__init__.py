"""Reading and writing the tables that people really have."""
