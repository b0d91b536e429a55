"""An inspection as files to hand on: HTML, GeoJSON and CSV."""
