//! Promoting rules into instruction files.
