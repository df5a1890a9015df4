//! Suggestions and rules.
