"""The town's state: every table's fields, the world record, land, roads and buildings."""
