//! Installing the hook.
