"""What each kind of head should say about a canvas, and how far a prediction is from that."""
