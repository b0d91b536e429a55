"""Reading a vessel's hull number or name."""
