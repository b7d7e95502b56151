#!/usr/bin/env python3
"""Counts the images of charts that take a new tag through `--write`: chart_writes.py BINARY FOLDER...

Needs helm on PATH. Each chart below the folders that `helm template` renders with its defaults counts. Each of its
images is written to a fresh copy; Helm must then print the new tag, and every other image as before. Images that
share one tag cannot change alone, so those that fail are tried once more together, and counted apart.
Exits with 1 below 95%.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

NEW_TAG = "v99.1.0"
LEAST_SHARE = 0.95


def images_in(value: object) -> Iterator[str]:
    if isinstance(value, dict) and value.get("kind") != "CustomResourceDefinition":
        for key, child in value.items():
            if key == "image" and isinstance(child, str) and child:
                yield child
            yield from images_in(child)
    elif isinstance(value, list):
        for item in value:
            yield from images_in(item)


def rendered_images(chart: Path) -> set[str] | None:
    """None if Helm refuses the chart."""
    run = subprocess.run(["helm", "template", chart], capture_output=True, text=True)
    if run.returncode != 0:
        return None
    return set(images_in(list(yaml.load_all(run.stdout, yaml.CBaseLoader))))


def name_of(image: str) -> str:
    folder, slash, last = image.partition("@")[0].rpartition("/")
    return folder + slash + last.partition(":")[0]


def fault_of_write(binary: str, chart: Path, names: set[str], before: set[str]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(chart, Path(folder) / chart.name)
        rules = [f"--image={name}=:{NEW_TAG}" for name in names]
        run = subprocess.run([binary, "render", copy, "--allow-exec", "--write", *rules], capture_output=True, text=True)
        if run.returncode != 0:
            return run.stderr.strip()
        after = rendered_images(copy)
    expected = {f"{name_of(image)}:{NEW_TAG}" if name_of(image) in names else image for image in before}
    return None if after == expected else f"Helm prints {after}"


def charts_below(folder: Path) -> list[Path]:
    """Without those that are a dependency of another."""
    charts = {file.parent for file in folder.rglob("Chart.yaml")}
    return sorted(chart for chart in charts if charts.isdisjoint(chart.parents))


def main(binary: str, folders: list[str]) -> int:
    charts = total = alone = together = 0
    for chart in (chart for folder in folders for chart in charts_below(Path(folder))):
        images = rendered_images(chart)
        if images is None:
            continue
        charts += 1
        total += len(images)
        left = {image for image in images if fault_of_write(binary, chart, {name_of(image)}, images) is not None}
        alone += len(images - left)
        fault = fault_of_write(binary, chart, {name_of(image) for image in left}, images) if left else None
        if fault is None:
            together += len(left)
        else:
            print(f"{chart}: {', '.join(sorted(left))}: {fault}", flush=True)
    print(f"charts: {charts}, images: {total}, written alone: {alone}, only together: {together}")
    return 0 if total and alone + together >= LEAST_SHARE * total else 1


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2:]))
