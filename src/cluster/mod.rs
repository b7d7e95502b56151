//! What the API server would do: defaults, validation, update rules and conversion.
