#!/usr/bin/env python3
"""Writes the built-in schema table from a throwaway API server: schema_table.py assets/schema

Needs kubectl, and what local-apiserver needs, on PATH.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = Any
Get = Callable[[str], Json]

KEPT = {
    "type",
    "format",
    "required",
    "enum",
    "default",
    "x-kubernetes-list-type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-patch-merge-key",
}


def structure(schema: Json) -> Json:
    """The schema without prose, and without what a reader would assume anyway."""
    kept = {key: value for key, value in schema.items() if key in KEPT}
    if kept.get("default") in ("", 0, False):
        del kept["default"]
    if kept.get("x-kubernetes-list-type") == "atomic":
        del kept["x-kubernetes-list-type"]
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        kept["$ref"] = reference.rsplit("/", 1)[1]
    for key in ("items", "additionalProperties"):
        if key in schema:
            kept[key] = structure(schema[key])
    if "properties" in schema:
        kept["properties"] = {name: structure(field) for name, field in schema["properties"].items()}
    return kept


def kind_lines(get: Get, path: str, schemas: dict[str, Json]) -> list[str]:
    """A line for each kind that can be created at one group and version."""
    listing = get(f"/{path}")
    group, _, version = listing["groupVersion"].rpartition("/")
    names = {resource["name"] for resource in listing["resources"]}
    lines = []
    for resource in listing["resources"]:
        if "/" in resource["name"] or "create" not in resource["verbs"]:
            continue
        gvk = {"group": group, "version": version, "kind": resource["kind"]}
        [type_name] = [name for name, s in schemas.items() if gvk in s.get("x-kubernetes-group-version-kind", [])]
        columns = [
            listing["groupVersion"],
            resource["kind"],
            resource["name"],
            ",".join(resource.get("shortNames", ["-"])),
            "Namespaced" if resource["namespaced"] else "Cluster",
            "status" if resource["name"] + "/status" in names else "-",
            type_name,
        ]
        lines.append(" ".join(columns))
    return lines


def write_table(get: Get, folder: Path) -> None:
    kinds: list[str] = []
    types: dict[str, Json] = {}
    for path in sorted(get("/openapi/v3")["paths"]):
        if path == "api/v1" or (path.startswith("apis/") and path.count("/") == 2):
            schemas = get(f"/openapi/v3/{path}")["components"]["schemas"]
            kinds += kind_lines(get, path, schemas)
            types |= {name: structure(schema) for name, schema in schemas.items()}
    version = get("/version")
    header = f"# Made by tests/real_tools/schema_table.py from Kubernetes {version['major']}.{version['minor']}."
    type_lines = [f"{name} {json.dumps(types[name], separators=(',', ':'))}" for name in sorted(types)]
    (folder / "kinds.txt").write_text("\n".join([header, *kinds, ""]))
    (folder / "types.txt").write_text("\n".join([header, *type_lines, ""]))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    server = Path(__file__).with_name("local-apiserver")
    with tempfile.TemporaryDirectory() as home:

        def get(path: str) -> Json:
            command = ["kubectl", "--kubeconfig", f"{home}/kubeconfig", "get", "--raw", path]
            return json.loads(subprocess.check_output(command))

        subprocess.run([server, "start", home], check=True)
        try:
            write_table(get, Path(sys.argv[1]))
        finally:
            subprocess.run([server, "stop", home], check=True)


if __name__ == "__main__":
    main()
