"""The pipeline, declared without Dagster. docs/architecture.md shows how to add a step."""
