"""The whole chain, from frames and instruments to tracks, alerts and the log."""
