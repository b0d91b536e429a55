"""What can be said of a model file without running it on a picture."""

from pathlib import Path
from typing import Any

from masthead.detection.models import load_model, locate_model


def facts_of(model: str | Path) -> dict[str, Any]:
    """Its card, ready for JSON, with the file's size and any fixed size of its input."""
    loaded = load_model(model, "onnxruntime")
    return loaded.card.model_dump(mode="json") | {
        "rotated": loaded.card.is_rotated,
        "fixed_size": loaded.fixed_size,
        "file_bytes": locate_model(model, int8=True).stat().st_size,
    }


def outline(facts: dict[str, Any]) -> dict[str, str]:
    """The facts that a person asks for first, as text. What is not known is left out."""
    settings, made = facts["settings"], facts["provenance"]
    ideas = {idea.replace("_", "-"): settings[idea] for idea in settings.get("ideas", ())}
    if "close-up" in ideas:  # one class without bows has no use for it
        ideas["close-up"] = facts["close_up"]
    bows = "with bows" if facts["bows_known"] else "bow and stern alike"
    lines = {
        "classes": ", ".join(facts["classes"]),
        "boxes": f"rotated, {bows}" if facts["rotated"] else "upright",
        "water": "yes" if facts["sees_water"] else "no",
        "input": "x".join(map(str, facts["fixed_size"] or ())) or "any size",
        "threshold": f"{facts['min_score']:g}",
        "recipe": facts["recipe"],
        "ideas on": ", ".join(idea for idea, is_on in ideas.items() if is_on),
        "ideas off": ", ".join(idea for idea, is_on in ideas.items() if not is_on),
        "compressed": ", ".join(made.get("compressed", ())),
        "parameters": facts["parameters"] and f"{facts['parameters']:,}",
        "multiply-adds at 640x384": facts["operations"] and f"{facts['operations']:,}",
        "bytes": f"{facts['file_bytes']:,}",
        **{key: made.get(key) for key in ("data", "pictures", "minutes", "credits")},
        **{name: _as_text(name, score) for name, score in facts["scores"].items() if score is not None},
    }
    return {name: str(text) for name, text in lines.items() if text}


def _as_text(name: str, score: float) -> str:
    """`train` and `compress` store shares, and the built-in models' other APs are in percent already."""
    return f"{100 * score if name in ('ap50', 'ap') else score:.3g}"
