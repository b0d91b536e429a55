"""masthead mission"""

from pathlib import Path
from typing import Annotated

import typer

from masthead.cli.terminal import print_table, say
from masthead.errors import InputError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="A waterway's mission, and its rules.")
File = Annotated[Path, typer.Argument(metavar="MISSION.geojson")]


@app.command()
def check(file: File) -> None:
    """Show what a mission was understood to hold."""
    from masthead.inspection.mission import read_mission
    from masthead.inspection.plane import Plane

    mission = read_mission(file)
    chart, (lat, lon) = mission.on(Plane(mission.origin)), mission.origin
    rows = [("mission", mission.name, f"near latitude {lat:.4f}, longitude {lon:.4f}")]
    rows += [("route", "", f"{chart.route.length:.0f} m")] if chart.route else []
    rows += [("channel", "", f"{chart.channel.area / 1e4:.2f} ha")] if chart.channel else []
    rows += [("no-mooring", name, f"{zone.area / 1e4:.2f} ha") for name, zone in chart.zones.items()]
    for name, point, radius, is_virtual in mission.marks:
        notes = [f"{point.y:.5f}, {point.x:.5f}", radius and f"within {radius:g} m", is_virtual and "virtual"]
        rows.append(("mark", name, "; ".join(filter(None, notes))))  # type: ignore[arg-type]
    print_table(["role", "name", ""], rows, text_columns=3)


@app.command()
def export(
    file: File,
    out: Annotated[Path, typer.Option(metavar="ROUTE.waypoints")],
    altitude: Annotated[float, typer.Option(metavar="M", min=0, help="For a drone: above its home.")] = 0,
    replace: Annotated[bool, typer.Option("--replace", help="Write over a file that exists.")] = False,
) -> None:
    """Write the route as waypoints, for Mission Planner or QGroundControl."""
    from masthead.inspection.mission import read_mission
    from masthead.inspection.waypoints import write_waypoints

    mission = read_mission(file)
    if out.suffix.lower() not in (".waypoints", ".txt"):
        raise InputError(f"{out}: a ground station looks for a name that ends in .waypoints")
    if out.exists() and not replace:
        raise InputError(f"{out} exists; give --replace to write over it")
    say(f"Wrote {write_waypoints(mission, out, altitude)} waypoints to {out}")


@app.command()
def rules() -> None:
    """Print the default rules: classes, risks and limits. Give an edited copy to `report --rules`."""
    from masthead.inspection.rules import DEFAULTS

    typer.echo(DEFAULTS.read_bytes(), nl=False)
