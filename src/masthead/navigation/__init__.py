"""The own craft's place and attitude, and other vessels' AIS reports, from instruments' logs."""
