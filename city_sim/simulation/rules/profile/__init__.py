"""The rules that come with a `[profile]`, and fit the town's rates to it before the first day."""
