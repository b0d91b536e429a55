"""Following objects in a frame that neither rolls nor turns with the boat, and placing them."""
