#!/usr/bin/env python3
"""Writes what the API server's own table lacks: release_table.py CRATE assets/schema

CRATE is the folder of the k8s-openapi crate, which holds the published OpenAPI of each release as Rust source.
From it come the opt-in beta APIs, the kinds and fields of later releases, and all descriptions.
"""

import copy
import gzip
import json
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from schema_table import Json, structure

NAME = re.compile(r'JsonSchema for (\w+) \{\s+fn schema_name.*?"(.+?)"\.into', re.DOTALL)
DESCRIBED = re.compile(r'\(\{\s+let mut schema_obj = (.+);\s+schema_obj.*?\.into\(\), (".*")\.into\(\)\);\s+schema_obj\s+\}\)')
REFERENCE = re.compile(r"\(?__gen\.subschema_for::<(?:std::boxed::Box<)?crate::([\w:]+)>+\(\)\)?")
RESOURCE = re.compile(
    r'API_VERSION: [^"]*"(.+?)".*?KIND: [^"]*"(.+?)".*?URL_PATH_SEGMENT: [^"]*"(.*?)".*?Scope = crate::(\w+)ResourceScope',
    re.DOTALL,
)
SCOPES = {"Namespace": "Namespaced", "Cluster": "Cluster"}


@dataclass
class Release:
    minor: int
    types: dict[str, Json]
    # Rows as in kinds.txt, by apiVersion and kind.
    kinds: dict[tuple[str, str], list[str]]


def read_schema(source: str, type_names: dict[str, str]) -> Json:
    """The argument of `json_schema!` is JSON, but for its references and trailing commas."""
    text = source[source.index("json_schema!(") + len("json_schema!(") : source.rindex(")")]
    text = DESCRIBED.sub(lambda found: f'{{"allOf": [{found[1]}], "description": {found[2]}}}', text)
    text = REFERENCE.sub(lambda found: json.dumps({"$ref": f"#/{type_names[found[1]]}"}), text)
    return json.loads(re.sub(r",(\n\s*[}\]])", r"\1", text))


def read_release(folder: Path) -> Release:
    sources: dict[str, str] = {}
    type_names: dict[str, str] = {}
    for file in sorted(folder.rglob("*.rs")):
        source = file.read_text()
        if found := NAME.search(source):
            sources[found[2]] = source
            type_names["::".join([*file.relative_to(folder).parent.parts, found[1]])] = found[2]
    types = {name: read_schema(source, type_names) for name, source in sources.items()}
    kinds = {}
    for name, source in sources.items():
        found = RESOURCE.search(source)
        if found and found[4] in SCOPES and "/" in found[1] and "alpha" not in found[1]:
            status = "status" if "status" in types[name]["properties"] else "-"
            kinds[found[1], found[2]] = [found[1], found[2], found[3], "-", SCOPES[found[4]], status, name]
    return Release(int(folder.name.removeprefix("v1_")), types, kinds)


def rows(table: Path) -> list[list[str]]:
    return [line.split(" ", 1) for line in table.read_text().splitlines() if not line.startswith("#")]


def merged_type(name: str, from_server: Json | None, releases: list[Release]) -> Json:
    """The type with every field that any release has, each marked with the releases that have it."""
    having = [release for release in releases if name in release.types]
    merged = copy.deepcopy(from_server)
    if merged is None:
        merged = structure(having[-1].types[name])
        # The published lists are stricter than the server, and no server was at hand to sort them out.
        merged.pop("required", None)
    fields: dict[str, list[Release]] = {}
    for release in having:
        for key in release.types[name].get("properties", {}):
            fields.setdefault(key, []).append(release)
    for key, found_in in fields.items():
        field = merged["properties"].setdefault(key, structure(found_in[-1].types[name]["properties"][key]))
        if found_in[0] is not having[0]:
            field["x-introduced"] = f"1.{found_in[0].minor}"
        if found_in[-1] is not having[-1]:
            field["x-removed"] = f"1.{found_in[-1].minor + 1}"
    return merged


def references(schema: dict[str, Any]) -> list[str]:
    below = [*schema.get("properties", {}).values(), *(schema.get(key) for key in ("items", "additionalProperties"))]
    return [*filter(None, [schema.get("$ref")]), *(name for each in below if each for name in references(each))]


def write_tables(releases: list[Release], folder: Path) -> None:
    server_types = {name: json.loads(text) for name, text in rows(folder / "types.txt")}
    server_kinds = {(api_version, *rest.split()[:1]): rest.split()[-1] for api_version, rest in rows(folder / "kinds.txt")}
    kinds = {key: row for release in releases for key, row in release.kinds.items() if key not in server_kinds}
    types: dict[str, Json] = {}
    pending = [*server_kinds.values(), *(row[-1] for row in kinds.values())]
    while pending:
        if (name := pending.pop()) not in types:
            types[name] = merged_type(name, server_types.get(name), releases)
            pending += references(types[name])

    span = f"Kubernetes 1.{releases[0].minor} to 1.{releases[-1].minor}"
    header = f"# Made by tests/real_tools/release_table.py from {span}. NOTICE has the credits."
    changed = [name for name in sorted(types) if types[name] != server_types.get(name)]
    type_lines = [f"{name} {json.dumps(types[name], separators=(',', ':'))}" for name in changed]
    (folder / "more-types.txt").write_text("\n".join([header, *type_lines, ""]))
    (folder / "more-kinds.txt").write_text("\n".join([header, *(" ".join(kinds[key]) for key in sorted(kinds)), ""]))

    descriptions: dict[tuple[str, str], str] = {}
    for release in releases:
        for name in types.keys() & release.types.keys():
            for key, schema in {"": release.types[name], **release.types[name].get("properties", {})}.items():
                if "description" in schema:
                    descriptions[name, key] = schema["description"]
    text = "".join(f"{name}\0{key}\0{descriptions[name, key]}\0" for name, key in sorted(descriptions))
    (folder / "descriptions.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    crate, folder = Path(sys.argv[1]), Path(sys.argv[2])
    # The first line of the server's table ends with its release.
    oldest = int((folder / "kinds.txt").read_text().splitlines()[0].split(".")[-2])
    releases = [read_release(release) for release in sorted((crate / "src").glob("v1_*"))]
    write_tables([release for release in releases if release.minor >= oldest], folder)
    shutil.copyfile(crate / "LICENSE", folder / "LICENSE-APACHE")


if __name__ == "__main__":
    main()
