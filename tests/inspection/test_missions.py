import json

import numpy as np
import pytest
import shapely
from pymavlink import mavwp
from pyproj import Geod, Transformer

from masthead import InputError
from masthead.inspection.mission import mission_of, read_mission
from masthead.inspection.plane import Plane
from masthead.inspection.rules import read_rules
from masthead.inspection.stretches import cut
from masthead.inspection.waypoints import write_waypoints

LINE = [[5.2, 53.1], [5.21, 53.1], [5.21, 53.11]]
RING = [[5.2, 53.1], [5.21, 53.1], [5.21, 53.11], [5.2, 53.11], [5.2, 53.1]]


def feature(kind, coordinates, **properties):
    return {
        "type": "Feature",
        "geometry": {"type": kind, "coordinates": coordinates},
        "properties": properties,
    }


@pytest.fixture
def read(tmp_path):
    def saved(*features, encoding="utf-8", **others):
        text = json.dumps({"type": "FeatureCollection", "features": features, **others}, ensure_ascii=False)
        (path := tmp_path / "Old Rhine.geojson").write_text(text, encoding)
        return read_mission(path)

    return saved


def test_as_geojson_io_saves_it(read):
    mission = read(
        feature("LineString", LINE),
        feature("Point", [5.2, 53.1], **{"marker-color": "#f00"}),
        feature("Polygon", [RING], name="Main Channel"),
        feature("Polygon", [RING], name="禁泊区"),
        feature("Polygon", [RING], role="ignore"),
    )
    assert (mission.name, list(mission.zones), mission.marks[0].name) == ("Old Rhine", ["禁泊区"], "M1")
    assert mission.channel.equals(shapely.Polygon(RING)) and mission.route.equals(shapely.LineString(LINE))


def test_as_qgis_saves_it(read):
    def grid(points):
        project = Transformer.from_crs("OGC:CRS84", "EPSG:32631", always_xy=True).transform
        return [[*project(*point), 0] for point in points]

    blank = {"Role": None, "NAME": None, "radius_m": None, "virtual": None, "fid": 1}
    mission = read(
        feature("MultiLineString", [grid(LINE[:2]), grid(LINE[:0:-1])], **blank),
        feature("MultiPolygon", [[grid(RING)]], **blank | {"Role": "No_Mooring ", "NAME": 7}),
        feature("MultiPoint", grid(LINE[:2]), **blank | {"NAME": "G", "radius_m": "30", "virtual": 1}),
        {"type": "Feature", "geometry": None, "properties": None},
        name="layer",
        crs={"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32631"}},
        encoding="utf-8-sig",
    )
    assert np.array(mission.route.coords) == pytest.approx(np.array(LINE))
    assert [(m.name, m.radius_m, m.is_virtual) for m in mission.marks] == [
        ("G", 30, True),
        ("G (2)", 30, True),
    ]
    assert list(mission.zones) == ["7"]
    assert mission_of(json.loads(json.dumps(mission.geojson())), "log") == mission


def test_a_folder_of_layers(tmp_path):
    layers = {"Fairway": ("Polygon", [RING]), "no_mooring": ("Polygon", [RING]), "buoys": ("Point", LINE[0])}
    for name, (kind, coordinates) in layers.items():
        (tmp_path / f"{name}.geojson").write_text(
            json.dumps(feature(kind, coordinates, name="By the channel"))
        )
    mission = read_mission(tmp_path)
    assert mission.name == tmp_path.name and mission.channel and len(mission.zones) == len(mission.marks) == 1


def test_an_outline_that_crosses_itself_keeps_both_lobes(read):
    bow_tie = [RING[n] for n in (0, 2, 1, 3, 0)]
    assert read(feature("Polygon", [bow_tie], role="channel")).channel.area == pytest.approx(5e-5)


@pytest.mark.parametrize(
    ("features", "words"),
    [
        ([feature("Polygon", [RING], name="Dock")], r'feature 1 \(Dock\): give this Polygon a "role"'),
        ([feature("LineString", LINE, role="channel")], "route or ignore"),
        ([feature("Point", [31.2, 121.5])], "longitude and then latitude"),
        ([feature("Point", [5.2, 53.1]), feature("Point", [53.1, 5.2])], "latitude first"),
        ([feature("Point", "here")], "not valid GeoJSON"),
        ([feature("Polygon", [LINE[:2]], role="channel")], "not valid GeoJSON"),
        ([feature("Point", [5.2, 53.1], radius_m="wide")], "radius_m"),
        ([feature("Polygon", [RING], 名称="Channel-side anchorage")], r"anchorage\): give this"),
        ([], "holds no route"),
    ],
)
def test_a_mistake_is_named(read, features, words):
    with pytest.raises(InputError, match=words):
        read(*features)


def test_pymavlink_opens_the_waypoints(read, tmp_path):
    path = tmp_path / "a.waypoints"
    assert write_waypoints(read(feature("LineString", LINE)), path, 30) == 3
    loader = mavwp.MAVWPLoader()
    loader.load(str(path))
    rows = [(point.command, point.frame, point.y, point.x, point.z) for point in loader.wpoints[1:]]
    assert rows == [(16, 3, *point, 30) for point in LINE]


@pytest.mark.parametrize("origin", [(53.1, 5.2), (-16.8, 179.99), (78.2, 15.6)])
def test_the_plane_keeps_lengths_and_bearings(origin):
    rng, plane, earth = np.random.default_rng(0), Plane(origin), Geod(ellps="WGS84")
    lons, lats, _ = earth.fwd(*np.tile(origin[::-1], (50, 1)).T, *rng.uniform(0, [360, 1e5], (50, 2)).T)
    ends = earth.fwd(lons, lats, bearings := rng.uniform(-170, 170, 50), np.full(50, 200))
    steps = plane.points_of(ends[1], ends[0]) - plane.points_of(lats, lons)
    assert np.hypot(*steps.T) == pytest.approx(200, abs=0.05)
    assert np.degrees(np.arctan2(*steps.T) - plane.norths_at(lats, lons)) == pytest.approx(bearings, abs=0.02)


def test_shapes_are_split_at_the_antimeridian():
    parts = Plane((-16.8, 179.999)).lon_lat_of(shapely.box(-500, -500, 500, 500)).geoms
    assert sorted(round(part.centroid.x) for part in parts) == [-180, 180]


@pytest.mark.parametrize("route", [[(0, 0), (2000, 0)], [(0, 5), (2000, 5), (2000, -5), (0, -5)]])
def test_stretches_share_out_the_water_once(route):
    reaches = cut(shapely.box(0, -30, 2000, 30), shapely.LineString(route), 500)
    assert [reach.water.area for reach in reaches if reach.water.area > 3000] == pytest.approx(
        [30_000] * 4, 0.1
    )
    assert sum(reach.water.area for reach in reaches) == pytest.approx(120_000)


def test_rules_change_only_what_they_name(tmp_path):
    (path := tmp_path / "rules.toml").write_text(
        '[classes]\naquaculture = "Ball"\nvessel = ["skiff"]\n[risk]\nrubbish.severity = 3\n'
    )
    rules = read_rules(path)
    assert [rules.role_of(name) for name in ("ball", "SKIFF", "buoy", "tree")] == [
        "aquaculture",
        "vessel",
        "mark",
        None,
    ]
    assert rules.role_of("boat") == "vessel"
    assert (rules.risk["rubbish"].severity, rules.risk["rubbish"].frequency) == (3, 3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[risk]\nrubish.severity = 3", "rubish"),
        ("[risk]\nrubbish.severity = 5", "rubbish.severity"),
        ("[levels]\nhigh = 2", "must not fall"),
        ("[classes]\nfloat = ['a']\nmark = ['A']", "two roles"),
        ("limit = 1", "no such key"),
    ],
)
def test_a_mistake_in_the_rules_is_named(tmp_path, text, words):
    (path := tmp_path / "rules.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_rules(path)
