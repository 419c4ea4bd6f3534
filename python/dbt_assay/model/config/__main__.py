"""Prints the JSON Schema of `assay.yml`, as docs/assay.schema.json holds it."""

import json

from dbt_assay.model.config import Config

schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema(), "title": "assay.yml"}
print(json.dumps(schema, indent=2))
