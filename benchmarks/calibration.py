"""The mount of a real shore camera from AIS sightings, each judged by a fit that left it out."""

import numpy as np
from common import DATA, report

from masthead.calibration.cameras import direction_of
from masthead.calibration.mount import fit_to_sightings
from masthead.calibration.sightings import read_sightings
from masthead.geometry.camera import View, bearings_of, rig_from_camera, wrapped
from masthead.rig.camera import Camera
from masthead.rig.file import Rig

if __name__ == "__main__":
    rig = Rig(
        position=(24.29, 120.51722), cameras=[Camera(name="port", hfov_deg=22.1, height_m=37.2, yaw_deg=273)]
    )
    sightings, stated = read_sightings(DATA / "ais-camera/sightings.csv"), rig.cameras[0].view(1920, 1080)
    pixels = np.array([[sighting.x, sighting.y] for sighting in sightings])
    rays = np.array([direction_of(sighting, rig, None, 37.2) for sighting in sightings])

    def error(view: View, row: int) -> float:
        return abs(np.degrees(wrapped(bearings_of(view.rays(pixels[row]))[0] - bearings_of(rays[row])[0])))

    rows = range(len(sightings))
    fits = [fit_to_sightings(stated, np.delete(pixels, row, 0), np.delete(rays, row, 0)) for row in rows]
    errors = [error(View(stated.lens, rig_from_camera(*fits[row].angles)), row) for row in rows]
    report("median bearing error as stated, degrees", np.median([error(stated, row) for row in rows]))
    report(f"calibrated, leaving out each of {len(errors)}", np.median(errors), at_most=0.5)
