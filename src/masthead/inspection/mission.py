"""A waterway as GeoJSON: its route, channel, no-mooring zones and charted marks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from pydantic import BaseModel, ConfigDict, Field, model_validator
from pyproj import Transformer
from pyproj.exceptions import ProjError
from shapely import Geometry, LineString, Point
from shapely.errors import ShapelyError
from shapely.geometry import mapping, shape

from masthead.errors import InputError
from masthead.geometry.earth import Place
from masthead.inspection.plane import Plane
from masthead.text import parse_json, validate

MAX_FEATURES, MAX_SPAN_KM = 20_000, 3000
_ROLE_KEYS = ("role", "type", "kind", "类型", "layer", "name")  # in which a feature's role is looked for
_NAME_KEYS = ("name", "名称", "名字", "编号", "objnam", "title", "label", "ref")
_ROLE_WORDS = {
    "no-mooring": r"no.?moor|moor\w*.(prohibited|forbidden)|禁泊|禁止[停系]泊",
    "channel": r"(channel|fairway|航道)s?[\W_]*\w?\d*$",
    "route": r"route|航线|路线",
}
_DIMENSIONS = {"mark": 0, "route": 1, "channel": 2, "no-mooring": 2}


class Mark(NamedTuple):
    name: str
    point: Point
    radius_m: float | None  # within which it is on station
    is_virtual: bool


@dataclass(frozen=True)
class Mission:
    """Shapes are in longitude and latitude. Names are made unique."""

    name: str
    route: LineString | None
    channel: Geometry | None
    zones: dict[str, Geometry]  # where mooring is forbidden
    marks: tuple[Mark, ...]

    @property
    def shapes(self) -> list[Geometry]:
        return [
            *filter(None, [self.route, self.channel]),
            *self.zones.values(),
            *(m.point for m in self.marks),
        ]

    @property
    def origin(self) -> Place:
        points = shapely.get_coordinates(self.shapes[0])
        lon, lat = points[len(points) // 2].tolist()
        return lat, lon

    def on(self, plane: Plane) -> Mission:
        """With its shapes in metres."""
        return Mission(
            self.name,
            self.route and plane.shape_of(self.route),
            self.channel and plane.shape_of(self.channel),
            {name: plane.shape_of(zone) for name, zone in self.zones.items()},
            tuple(mark._replace(point=plane.shape_of(mark.point)) for mark in self.marks),
        )

    def geojson(self) -> dict[str, Any]:
        rows: list[tuple[Geometry | None, dict[str, Any]]] = [
            (self.route, {"role": "route"}),
            (self.channel, {"role": "channel"}),
            *((zone, {"role": "no-mooring", "name": name}) for name, zone in self.zones.items()),
            *(
                (m.point, {"role": "mark", "name": m.name, "radius_m": m.radius_m, "virtual": m.is_virtual})
                for m in self.marks
            ),
        ]
        features = [{"type": "Feature", "geometry": mapping(g), "properties": p} for g, p in rows if g]
        return {"type": "FeatureCollection", "name": self.name, "features": features}


class _Properties(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)

    name: str | None = None
    radius_m: float | None = Field(None, gt=0)
    virtual: bool = False

    @model_validator(mode="before")
    @classmethod
    def _tidied(cls, table: object) -> object:
        """An attribute table has every column for every feature, and its own idea of case."""
        if not isinstance(table, dict):
            return table
        cells = {key.strip().lower(): v.strip() if isinstance(v, str) else v for key, v in table.items()}
        cells = {key: value for key, value in cells.items() if value not in (None, "")}
        return cells | {"name": next((cells[key] for key in _NAME_KEYS if key in cells), None)}


type _Part = tuple[str, Geometry, _Properties]  # with its role


class _Feature(BaseModel):
    geometry: dict[str, Any] | None
    properties: _Properties | None = None


class _Collection(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str | None = None
    crs: dict[str, Any] | None = None
    features: list[_Feature] = Field(max_length=MAX_FEATURES)

    @model_validator(mode="before")
    @classmethod
    def _of_one(cls, table: dict[str, Any]) -> dict[str, Any]:
        lone = {"geometry": table} if "coordinates" in table else table
        return table | {"features": [lone]} if "geometry" in lone else table


def read_mission(path: str | Path) -> Mission:
    """A file, or a folder with one for each layer, whose name then stands in for its features' roles."""
    if not (path := Path(path)).is_dir():
        collection = parse_json(path, _Collection, None, "save it as UTF-8")
        return _mission(path, collection.name or path.stem, _parts(path, collection))
    files = (file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() in (".geojson", ".json"))
    layers = (_parts(f, parse_json(f, _Collection, None, "save it as UTF-8"), f.stem) for f in files)
    return _mission(path, path.resolve().name, chain.from_iterable(layers))


def mission_of(geojson: object, source: Path) -> Mission:
    collection = validate(source, _Collection, geojson)
    return _mission(source, collection.name or "", _parts(source, collection))


def _parts(path: Path, collection: _Collection, layer: str = "") -> Iterator[_Part]:
    to_lon_lat = _transformer(path, collection.crs)
    for number, feature in enumerate(collection.features, 1):
        properties = feature.properties or _Properties.model_validate({})
        what = f"{path}: feature {number}" + (f" ({properties.name})" if properties.name else "")
        geometry = _geometry(feature, to_lon_lat, what)
        if geometry and (role := _role(geometry, {"layer": layer} | properties.model_dump(), what)):
            for part in [geometry] if role == "no-mooring" else shapely.get_parts(geometry):
                yield role, part, properties


def _mission(path: Path, name: str, parts: Iterable[_Part]) -> Mission:
    found: dict[str, list[tuple[Geometry, _Properties]]] = {role: [] for role in _DIMENSIONS}
    for role, part, properties in parts:
        found[role].append((part, properties))
    if not any(found.values()):
        raise InputError(f"{path}: holds no route, channel, no-mooring zone or mark")
    marks, zones = (dict(_named(found[role], stem)) for role, stem in (("mark", "M"), ("no-mooring", "Z")))
    mission = Mission(
        name,
        _joined([line for line, _ in found["route"]]),
        shapely.union_all([area for area, _ in found["channel"]]) or None,
        {name: area for name, (area, _) in zones.items()},
        tuple(Mark(name, point, own.radius_m, own.virtual) for name, (point, own) in marks.items()),
    )
    lons, lats = shapely.get_coordinates(mission.shapes).T
    if not np.ptp(Plane(mission.origin).points_of(lats, lons), axis=0).max() < 1000 * MAX_SPAN_KM:
        raise InputError(f"{path}: spans over {MAX_SPAN_KM} km; has some feature its latitude first?")
    return mission


def _transformer(path: Path, crs: dict[str, Any] | None) -> Transformer | None:
    """QGIS saves a layer in its own system unless it is told otherwise, and names that."""
    try:
        return Transformer.from_crs(crs["properties"]["name"], "OGC:CRS84", always_xy=True) if crs else None
    except KeyError, TypeError, ProjError:
        raise InputError(f"{path}: its crs is not known; save it in WGS 84 (EPSG:4326)") from None


def _geometry(feature: _Feature, to_lon_lat: Transformer | None, what: str) -> Geometry | None:
    try:
        with np.errstate(invalid="ignore"):  # NaN is refused below
            geometry = shapely.force_2d(shape(feature.geometry)) if feature.geometry else None
    except ShapelyError, ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError:
        raise InputError(f"{what}: its geometry is not valid GeoJSON") from None
    if not geometry:
        return None
    if to_lon_lat:
        geometry = shapely.transform(geometry, lambda xy: np.column_stack(to_lon_lat.transform(*xy.T)))
    if not (abs(shapely.get_coordinates(geometry)) <= [360, 90]).all():
        raise InputError(
            f"{what}: coordinates must be longitude and then latitude in degrees, or name their crs"
        )
    is_area = shapely.get_dimensions(geometry) == 2
    return shapely.make_valid(geometry, method="structure", keep_collapsed=False) if is_area else geometry


def _role(geometry: Geometry, cells: dict[str, Any], what: str) -> str | None:
    """None for what is only drawn. A point is a mark, and a line the route, unless it says otherwise."""
    dimensions = shapely.get_dimensions(geometry)
    stated = str(cells.get("role", "")).lower()
    if stated in ("ignore", "none"):
        return None
    if geometry.geom_type == "GeometryCollection":
        raise InputError(f"{what}: a GeometryCollection; make each of its parts a feature")
    words = (str(cells.get(key) or "").lower() for key in _ROLE_KEYS[: 1 if dimensions == 0 else None])
    said = next((role for w in words for role, rule in _ROLE_WORDS.items() if re.search(rule, w)), None)
    if said and _DIMENSIONS[said] == dimensions:
        return said
    if dimensions < 2 and stated in (("", "mark", "buoy", "beacon", "航标"), ("",))[dimensions] and not said:
        return ("mark", "route")[dimensions]
    options = ("mark", "route", "channel, no-mooring")[dimensions]
    raise InputError(f'{what}: give this {geometry.geom_type} a "role" property: {options} or ignore')


def _named[T](rows: list[tuple[T, _Properties]], stem: str) -> Iterator[tuple[str, tuple[T, _Properties]]]:
    counts: Counter[str] = Counter()
    for number, row in enumerate(rows, 1):
        counts[name := row[1].name or f"{stem}{number}"] += 1
        yield name + f" ({counts[name]})" * (counts[name] > 1), row


def _joined(lines: list[LineString]) -> LineString | None:
    """In the file's order, each from its nearer end."""
    points: list[np.ndarray] = []
    for line in map(shapely.get_coordinates, lines):
        ends = np.linalg.norm(line[[0, -1]] - points[-1], axis=1) if points else [0, 0]
        points.extend(line[::-1] if ends[1] < ends[0] else line)
    return shapely.remove_repeated_points(LineString(points)) if points else None
